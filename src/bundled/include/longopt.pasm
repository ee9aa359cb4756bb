# Whether a command-line option takes a value.
.macro_const OPTION_REQUIRED_FLAG 1
.macro_const OPTION_OPTIONAL_FLAG 2
