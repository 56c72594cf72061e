//! Circuit's files: imported, converted and run.

#![no_main]

weir_fuzz::text_target!(|text| weir_fuzz::flows::check("main.json", text));
