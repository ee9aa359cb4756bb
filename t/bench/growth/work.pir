# Usage: corella work.pir NAME SIZE. Each sub is work that should take time in step with its size.

.macro repeat(count, body)
    $I99 = 0
  .label $again:
    .body
    inc $I99
    if $I99 < .count goto .$again
.endm

.sub main :main
    .param pmc arguments
    $P0 = getinterp
    $P0.'recursion_limit'(-1)
    $S0 = arguments[1]
    $I0 = arguments[2]
    $P0 = get_global $S0
    $P0($I0)
.end

.sub push_integers
    .param int size
    $P0 = new 'ResizablePMCArray'
    .repeat(size, {push $P0, $I99})
.end

.sub fill_hash
    .param int size
    $P0 = new 'Hash'
    .repeat(size, {
        $S0 = $I99
        $P0[$S0] = $I99
    })
.end

.sub append_to_string
    .param int size
    .repeat(size, {$S0 .= 'oats'})
.end

.sub clone_freeze_and_thaw_hashes
    .param int size
    $P0 = new 'Hash'
    .repeat(size, {
        $P1 = new 'Hash'
        $P1['next'] = $P0
        $P0 = $P1
    })
    $P0 = clone $P0
    $S0 = freeze $P0
    $P0 = thaw $S0
.end

.sub nest_calls
    .param int size
    unless size goto done
    dec size
    nest_calls(size)
  done:
.end

.sub rethrow_through_calls
    .param int size
    push_eh caught
    pass_on(size)
  caught:
.end

.sub pass_on
    .param int depth
    if depth goto deeper
    die 'the bottom'
  deeper:
    dec depth
    push_eh caught
    pass_on(depth)
  caught:
    .get_results ($P0)
    pop_eh
    rethrow $P0
.end

.sub make_classes
    .param int size
    .repeat(size, {
        $S0 = $I99
        $P0 = newclass $S0
        $P1 = new $P0
    })
.end

.sub compile_and_run_strings
    .param int size
    .repeat(size, {run(".sub one\n.return (1)\n.end")})
.end

.sub compile_immediate_subs
    .param int size
    $S0 = ".sub main\n.end\n"
    .repeat(size, {
        $S1 = $I99
        $S0 .= '.sub number'
        $S0 .= $S1
        $S0 .= " :immediate\n.return (1)\n.end\n"
    })
    run($S0)
.end

.sub read_annotations
    .param int size
    $S0 = ".sub main\n"
    .repeat(size, {
        $S1 = $I99
        $S0 .= ".annotate 'line', "
        $S0 .= $S1
        $S0 .= "\n$P0 = annotations\n"
    })
    $S0 .= '.end'
    run($S0)
.end

.sub run
    .param string source
    $P0 = compreg 'PIR'
    $P0 = $P0(source)
    $P0 = $P0.'main_sub'()
    $P0()
.end
