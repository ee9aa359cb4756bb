# Kinds of key, for a hash's set_key_type.
.macro_const Hash_key_type_int 0
.macro_const Hash_key_type_cstring 1
.macro_const Hash_key_type_STRING 2
.macro_const Hash_key_type_PMC 3
.macro_const Hash_key_type_ptr 4
.macro_const Hash_key_type_PMC_ptr 5
.macro_const Hash_key_type_STRING_enc 6
