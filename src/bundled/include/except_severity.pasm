# Values of an exception's severity.
.macro_const EXCEPT_NORMAL 0
.macro_const EXCEPT_WARNING 1
.macro_const EXCEPT_ERROR 2
.macro_const EXCEPT_SEVERE 3
.macro_const EXCEPT_FATAL 4
.macro_const EXCEPT_DOOMED 5
.macro_const EXCEPT_EXIT 6
