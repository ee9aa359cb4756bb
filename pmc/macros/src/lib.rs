//! The attributes that declare a native PMC type.
