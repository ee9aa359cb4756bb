#!/usr/bin/env corella
# A failure names the line of its assertion, however deep in the library it is reported.

.sub 'failures'
    ok(0)
    like('a', 'b')
    throws_substring(".sub x\n.end", 'never')
.end

.sub 'main' :main
    .include 'test_more.pir'
    $P0 = get_global 'failures'
    $S0 = capture($P0)
    like($S0, "^^ 'not ok 1' \\n '#   at ' \\N* 'location.t line 5.' $$", 'ok')
    substring($S0, "location.t line 6.\n# match failed", 'a deferred assertion')
    substring($S0, "location.t line 7.\n# no error thrown", 'an assertion that runs code')
    done_testing()
.end

.include 't/library/capture.pir'
