#!/usr/bin/env corella
# The types, entries, methods and ops of Parrot's that few programs use.

.include 't/text.pir'
.include 'parrot_version.pir'
.include 'packfile_annotation_keytype.pasm'
.include 'signal.pasm'

.sub main :main
    .include 'test_more.pir'
    deferred_types()
    image_helpers()
    entries()
    methods()
    ops()
    is(.SIGNUM40, 40, 'a signal with no name')
    done_testing()
.end

.sub deferred_types
    $P0 = newclass 'Opcode'
    $P0 = box 'core_ops'
    $P0 = new 'OpLib', $P0
    $S0 = $P0[0]
    is($S0, 'end', "a native type works when a program's class has taken its name")
    $P0 = new 'Opcode'
    isa_ok($P0, 'Object', 'and an instance of that name')
    .fails({$P0 = new 'Packfile'}, 'Corella does not support the Packfile types other than PackfileView')
.end

.sub image_helpers
    $P0 = new 'Hash'
    $P1 = list('b', 1, utf8:"\x{263a}", 'b')
    $P0['a'] = $P1
    $P1 = new 'ImageIOStrings'
    setref $P1, $P0
    push $P1, 'c'
    $P1 = deref $P1
    $S0 = join ' ', $P1
    is($S0, utf8:"a b \x{263a} b c", 'ImageIOStrings')
    $P0 = new 'ImageIOSize'
    $S0 = repeat 'x', 100
    push $P0, $S0
    $P0 = deref $P0
    $I0 = $P0
    $I0 /= 10
    is($I0, 10, 'ImageIOSize counts what is pushed')
.end

.sub entries
    $P0 = new 'String', 2
    $P1 = new 'Complex', 2
    $P2 = new 'Undef', 2
    $P3 = new 'Key', 2
    $P0 = list($P0, $P1, $P2, $P3)
    $S0 = join ' ', $P0
    is($S0, '2 2+0i 2 2', 'new with an int')
    $P0 = new 'CallContext'
    push $P0, 1
    push $P0, 'a'
    $P1 = deref $P0
    $S0 = join ' ', $P1
    is($S0, '-1 -3', "the types of a CallContext's arguments")
    $P0 = new 'OrderedHash'
    $P0['a'] = 1
    $P0 = deref $P0
    $P1 = new 'NameSpace'
    $P1.'update'($P0)
    $S0 = get_repr $P1
    is($S0, "{'a':1}", "a namespace takes an OrderedHash's Hash")
    $I0 = $P1.'get_key_type'()
    $P1.'set_key_type'($I0)
    $N0 = $P1
    is($N0, 0.0, 'and is emptied as a Hash is')
.end

.sub methods
    $P0 = new 'ByteBuffer'
    $P0 = 'abc'
    $P1 = new 'StringHandle'
    $P1.'open'('name', 'w')
    $P1.'write_bytes'($P0, 2)
    $S0 = $P1.'readall'()
    is($S0, 'ab', 'write_bytes')
    $P0 = new 'Key'
    $P0 = 'a'
    $I0 = $P0.'get_type'()
    is($I0, 1, 'get_type')
    .fails({$P0.'get_register_idx'()}, 'Key: Key is not a register reference')
    $P0 = getinterp
    $P0 = $P0['packfile']
    $S0 = $P0.'get_version'()
    is($S0, '8.2.0', 'get_version')
.end

.sub ops
    $I0 = 2
    jump over
    $I0 = 3
  over:
    is($I0, 2, 'jump to a label')
    .fails({lt 1, 2, 4}, 'Corella does not support a number in place of a label; use set_addr and jump')
    gt 1, 2, 4
    .fails({branch $I0}, 'Corella does not support a number in place of a label; use set_addr and jump')
.end
