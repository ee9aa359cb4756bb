# Structured control flow as macros. A condition is anything that fits between `if` and `goto`.
# Put code in braces when it holds a comma or a closing parenthesis.

# A line break, for several statements in one argument.
.macro NL()

.endm

.macro If(condition, code)
    unless .condition goto .$after
    .code
  .label $after:
.endm

.macro Unless(condition, code)
    if .condition goto .$after
    .code
  .label $after:
.endm

.macro IfElse(condition, when_true, when_false)
    unless .condition goto .$otherwise
    .when_true
    goto .$after
  .label $otherwise:
    .when_false
  .label $after:
.endm

.macro While(condition, code)
  .label $again:
    unless .condition goto .$after
    .code
    goto .$again
  .label $after:
.endm

.macro DoWhile(code, condition)
  .label $again:
    .code
    if .condition goto .$again
.endm

.macro Loop(code)
  .label $again:
    .code
    goto .$again
.endm

.macro For(start, condition, step, code)
    .start
  .label $again:
    unless .condition goto .$after
    .code
    .step
    goto .$again
  .label $after:
.endm

# Runs `code` with `item` set to each element of `array`. Its index is private, so loops can nest.
.macro Foreach(item, array, code)
    .macro_local int $index
    .macro_local int $count
    .$index = 0
    .$count = elements .array
  .label $again:
    if .$index >= .$count goto .$after
    .item = .array[.$index]
    .code
    inc .$index
    goto .$again
  .label $after:
.endm
