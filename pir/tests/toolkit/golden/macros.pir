.include 'answer.pasm'
.macro_const COUNTER $I5

.macro repeat(count, body)
    .macro_local int left
    .left = .count
.label $again:
    .body
    dec .left
    if .left goto .$again
.endm

.macro greet
    say '.ANSWER stays in a string'
.endm

.sub main
    .COUNTER = .ANSWER
    .repeat(2, {
        .repeat(.COUNTER, { say "}, )" })   # a macro in an argument
        say <<'TEXT'
a heredoc } in an argument
TEXT
    })
    .greet
    .greet()
    say.ANSWER
    .include 'say.pir'
.end
