//! Flow files: read, compiled, printed, read again and run.

#![no_main]

weir_fuzz::text_target!(|text| weir_fuzz::flows::check("main.yaml", text));
