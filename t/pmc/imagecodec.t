#!/usr/bin/env corella
# ImageCodec: handles, limits on what an image may hold, and the order of overrides.
# t/image has the tests that need a second program or a file.

.sub main :main
    .include 'test_more.pir'
    $P0 = newclass 'Alarm'
    addattribute $P0, 'held'
    string_handles()
    strangers()
    subs_from_strangers()
    converters()
    order()
    metaclasses()
    done_testing()
.end

# The message of the error that a method of `codec` raises.
.sub refusal
    .param pmc codec
    .param string method
    .param pmc arguments :slurpy
    push_eh caught
    codec.method(arguments :flat)
    pop_eh
    .return ('no error')
  caught:
    .get_results ($P0)
    finalize $P0
    pop_eh
    $S0 = $P0
    .return ($S0)
.end

.sub new_log
    $P0 = new 'ResizableStringArray'
    set_global ['Alarm'], 'log', $P0
    .return ($P0)
.end

.sub alarm
    .param string name
    .param pmc held
    $P0 = new 'Alarm'
    setattribute $P0, 'held', held
    $P1 = box name
    setprop $P0, 'name', $P1
    .return ($P0)
.end

.sub list
    .param pmc items :slurpy
    .return (items)
.end

.sub string_handles
    .local pmc codec, handle, nothing, end
    codec = new 'ImageCodec'
    handle = new 'StringHandle'
    handle.'open'('images', 'w')
    $S0 = repeat 'hay ', 40000
    null nothing
    codec.'write'(handle, $S0)
    codec.'write'(handle, nothing)
    codec.'write'(handle, 2.5)
    end = box 'the end'
    $S1 = codec.'read'(handle, end)
    $I0 = iseq $S0, $S1
    ok($I0, 'an image of several frames')
    $P0 = codec.'read'(handle, end)
    is_null($P0, 'a null is not the end')
    $P0 = codec.'read'(handle)
    is($P0, 2.5, 'images follow each other')
    $P0 = codec.'read'(handle, end)
    is($P0, 'the end', 'the end gives the second argument')
    $S0 = refusal(codec, 'read', handle)
    is($S0, 'Cannot thaw: the handle has no more images', 'or throws')

    $S0 = freeze end
    $S0 = substr $S0, 0, 10
    print handle, $S0
    $S0 = refusal(codec, 'read', handle, end)
    is($S0, 'Cannot thaw: the image is truncated: it breaks off after 10 bytes', 'half an image is no end')
.end

.sub strangers
    .local pmc codec, log, data
    codec = new 'ImageCodec'
    codec.'allow_only_data'()
    data = new 'Hash'
    $P0 = new 'BigInt'
    $P1 = new 'ResizableFloatArray'
    $P0 = list(1, 2.5, 'three', $P0, $P1)
    data['items'] = $P0
    $S0 = freeze data
    $P0 = codec.'thaw'($S0)
    $S1 = $P0['items'; 2]
    is($S1, 'three', 'plain data is allowed')

    log = new_log()
    $P0 = alarm('hidden', data)
    setprop data, 'note', $P0
    $S0 = freeze data
    $S1 = refusal(codec, 'thaw', $S0)
    is($S1, "Cannot thaw: the image has the class 'Alarm', which is not allowed; use the thaw option allow_class('Alarm')", 'a class is not')
    $I0 = elements log
    is($I0, 0, 'and its override does not run')
    codec.'allow_class'('Alarm')
    codec.'thaw'($S0)
    $S1 = join ' ', log
    is($S1, 'hidden hidden!', 'until it is allowed')

    $P0 = subclass 'Alarm', 'LoudAlarm'
    $P0 = new $P0
    refuses(codec, $P0, "class 'LoudAlarm'")
    $P0 = get_class 'OS'
    refuses(codec, $P0, "class 'OS'")
    $P0 = get_root_namespace
    refuses(codec, $P0, 'namespace')
    $P0 = new 'Class'
    $P0 = new $P0
    refuses(codec, $P0, '(anonymous)')
    $P0 = get_global 'list'
    refuses(codec, $P0, 'allow_sub')
.end

.sub refuses
    .param pmc codec
    .param pmc graph
    .param string cause
    $S0 = freeze graph
    $S0 = refusal(codec, 'thaw', $S0)
    $I0 = index $S0, cause
    isnt($I0, -1, cause)
.end

.sub counter
    .lex 'count', $P0
    $P0 = box 41
    .const 'Sub' next = 'next'
    $P1 = newclosure next
    .return ($P1)
.end

.sub next :outer(counter) :anon
    $P0 = find_lex 'count'
    inc $P0
    .return ($P0)
.end

.sub subs_from_strangers
    .local pmc codec
    codec = new 'ImageCodec'
    codec.'allow_sub'('next')
    $P0 = counter()
    $S0 = freeze $P0
    $P0 = codec.'thaw'($S0)
    $I0 = $P0()
    is($I0, 42, 'a closure of an allowed sub')
    $P0 = get_global 'counter'
    refuses(codec, $P0, "allow_sub('counter')")
    codec.'bind_sub'('counter', 'list')
    refuses(codec, $P0, "allow_sub('list')")
.end

.sub describe
    .param pmc held
    sweep 1
    $P0 = get_global ['Alarm'], 'log'
    push $P0, 'convert'
    $S0 = typeof held
    .return ($S0)
.end

.sub converters
    .local pmc codec, log
    codec = new 'ImageCodec'
    $P0 = get_global 'describe'
    codec.'convert'('Alarm', 'held', $P0)
    null $P0
    $P0 = alarm('inner', $P0)
    $P0 = alarm('outer', $P0)
    $S0 = freeze $P0
    log = new_log()
    $P0 = codec.'thaw'($S0)
    $P0 = getattribute $P0, 'held'
    is($P0, 'Alarm', "a converter's result takes the value's place")
    $S1 = join ' ', log
    is($S1, 'inner convert outer inner! outer!', 'it runs after what the value holds, and never for a null')

    codec = new 'ImageCodec'
    codec.'drop_attribute'('Alarm', 'held')
    log = new_log()
    codec.'thaw'($S0)
    $S1 = join ' ', log
    is($S1, 'outer outer!', 'no override runs on what is dropped')
.end

.sub order
    .local pmc log, leaf, middle, top
    null $P0
    leaf = alarm('leaf', $P0)
    $P0 = leaf
    $I0 = 100
  deeper:
    $P0 = list($P0)
    dec $I0
    if $I0 goto deeper
    middle = alarm('middle', $P0)
    $P0 = new 'Hash'
    $P0['middle'] = middle
    top = alarm('top', $P0)
    $P0 = list(middle, top, leaf)
    $S0 = freeze $P0
    log = new_log()
    $P0 = thaw $S0
    $S0 = join ' ', log
    is($S0, 'leaf middle top leaf! middle! top!', 'overrides run after those of all that is held')
.end

.sub metaclasses
    $P0 = subclass 'Class', 'Breed'
    $P1 = new $P0
    $P1 = new $P1
    $S0 = freeze $P1
    $P1 = thaw $S0
    $P1 = typeof $P1
    $S0 = typeof $P1
    is($S0, 'Breed', 'an anonymous class keeps its metaclass')
.end

.namespace ['Alarm']

.sub note :method
    .param string suffix
    $P0 = getprop self, 'name'
    $S0 = $P0
    $S0 .= suffix
    $P0 = get_global 'log'
    push $P0, $S0
.end

.sub thaw :vtable :method
    .param pmc info
    self.'note'('')
.end

.sub thawfinish :vtable :method
    .param pmc info
    self.'note'('!')
.end
