# .fails({code}, message) asserts that one line of code throws exactly that message.
.macro fails(code, message)
    push_eh .$caught
    .code
    pop_eh
    ok(0, .message)
    goto .$done
  .label $caught:
    .get_results ($P99)
    pop_eh
    $S99 = $P99
    is($S99, .message, .message)
  .label $done:
.endm
