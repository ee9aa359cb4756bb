# Values to assign to an iterator, to restart it from either end.
.macro_const ITERATE_FROM_START 0
.macro_const ITERATE_FROM_START_KEYS 1
.macro_const ITERATE_GET_NEXT 2
.macro_const ITERATE_GET_PREV 3
.macro_const ITERATE_FROM_END 4
