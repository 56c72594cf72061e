//! WS-BPEL processes: imported and converted.

#![no_main]

weir_fuzz::text_target!(|text| weir_fuzz::flows::check("main.bpel", text));
