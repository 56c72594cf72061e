//! Broadway's files in both syntaxes: imported, converted and run.

#![no_main]

weir_fuzz::text_target!(|text| weir_fuzz::flows::check("main.flow", text));
