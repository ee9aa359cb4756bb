#!/usr/bin/env corella
# Pointers, structs and views.

.include 't/text.pir'
.include 'datatypes.pasm'

.sub main :main
    .include 'test_more.pir'
    views()
    bounds()
    structs()
    lifetimes()
    forgery()
    done_testing()
.end

.sub views
    .local pmc view, memory
    view = new 'StructView', [.DATATYPE_STRUCT; 6; .DATATYPE_UINT4; .DATATYPE_BIT; .DATATYPE_SHORT; .DATATYPE_DOUBLE; .DATATYPE_PMC; .DATATYPE_SIZED; 3; 1]
    $I0 = view.'size'()
    is($I0, 27, 'elements are aligned as in C')
    $I0 = view.'aligned_size'()
    is($I0, 32, 'and so is the whole')
    memory = view.'alloc'(2)
    memory = view.'array_offs'(memory, 1)
    view[memory; 1] = 1
    view[memory; 0] = 0xf3
    view[memory; 2] = -2
    view[memory; 3] = 0.5
    $P0 = box 'kept'
    view[memory; 4] = $P0
    view[memory; 5] = 'abcdef'
    null $P0
    sweep 1
    $S0 = memory.'as_string'('binary', 4)
    is($S0, binary:"\x13\0\xfe\xff", 'bits and bytes')
    $N0 = view[memory; 3]
    is($N0, 0.5, 'a double')
    $P0 = view[memory; 4]
    is($P0, 'kept', 'a PMC stays alive')
    $P0 = view[memory; 5]
    $S0 = $P0.'as_string'()
    is($S0, 'abc', 'a buffer ends where its size says')
    $S0 = freeze view
    $P0 = thaw $S0
    $I0 = $P0[memory; 2]
    is($I0, -2, 'a view can be frozen')
    .fails({$P0 = new 'StructView', [.DATATYPE_STRUCT; 2; .DATATYPE_INT]}, 'Initializer too short (3) for a StructView')
.end

.sub bounds
    $P0 = new 'StructView', [.DATATYPE_STRUCT; 1; .DATATYPE_INT64]
    $P1 = new 'ManagedStruct', 4
    .fails({$I0 = $P0[$P1; 0]}, 'Buffer length too small for struct (at least 8 required, got 4)')
    $P2 = new 'PtrBuf', $P1
    $P2 = 100
    .fails({$P0[$P2; 0] = 1}, 'Buffer length too small for struct (at least 8 required, got 4)')
    $P1 = $P0.'alloc'()
    .fails({$I0 = $P0[$P1; 1]}, 'Struct index out of bounds (1)')
    .fails({$P0.'array_offs'($P1, 1)}, 'Buffer length too small for struct (at least 8 required, got 0)')
    .fails({$P0.'alloc'(-1)}, '-1 is not a size or a count')
    $P1 = new 'Ptr'
    .fails({$I0 = $P0[$P1; 0]}, 'Attempt to dereference null pointer')
    $P1 = new 'ByteBuffer', 8
    $P2 = new 'Ptr', $P1
    $P1 = 100000
    .fails({$I0 = $P0[$P2; 0]}, 'Buffer length too small for struct (at least 8 required, got 0)')
.end

# Takes each field's name, type, count and nested struct.
.sub fields
    .param pmc items :slurpy
    $P0 = new 'OrderedHash'
  next:
    $S0 = shift items
    $P1 = shift items
    $P0[$S0] = $P1
    $P2 = shift items
    push $P0, $P2
    push $P0, 0
    $P2 = shift items
    setprop $P1, '_struct', $P2
    if items goto next
    .return ($P0)
.end

.sub structs
    .local pmc point, shape
    $P0 = fields('x', .DATATYPE_INT, 0, 0, 'flag', .DATATYPE_CHAR, 0, 0)
    point = new 'ManagedStruct', $P0
    $P0 = fields('tag', .DATATYPE_CHAR, 3, 0, 'corners', .DATATYPE_STRUCT, 2, point, 'centre', .DATATYPE_STRUCT_PTR, 0, point, 'label', .DATATYPE_CSTR, 0, 0)
    shape = new 'ManagedStruct', $P0
    $I0 = $P0[8]
    is($I0, 24, 'offsets are written to the initializer')
    shape['tag'] = 'ab'
    shape['corners'; 1; 'x'] = 7
    shape['centre'; 'x'] = 8
    $S0 = repeat 'la', 2
    shape['label'] = $S0
    $P1 = clone shape
    shape['corners'; 1; 'x'] = 0
    null shape
    sweep 1
    $I0 = $P1[1; 1; 0]
    is($I0, 7, 'a clone has its own copy')
    $P2 = $P1['centre']
    $I0 = $P2['x']
    is($I0, 8, 'and keeps what its pointers lead to')
    $S0 = $P1['label']
    is($S0, 'lala', 'strings too')
    $S0 = $P1['tag']
    is($S0, 'ab', 'an array of chars is a string')
    .fails({$P1['tag'] = 'abc'}, 'Buffer length too small for struct (at least 4 required, got 3)')
    .fails({$I0 = $P1['corners'; 2; 'x']}, 'Non existent array element in struct: index 2 of 2')
    .fails({$I0 = $P1['colour']}, "The struct has no field 'colour'")
    .fails({$I0 = $P1[4]}, 'Non existent elements in struct ix = 4 n=4')
.end

.sub note_destruction
    .param pmc pointer
    $P0 = get_global 'destroyed'
    inc $P0
.end

.sub make_garbage
    $P0 = dlfunc $P9, 'malloc', 'pl'
    $P1 = $P0(8)
    $P1 = new 'PtrObj', $P1
    $P0 = dlfunc $P9, 'free', 'vp'
    $P1.'destroy_func'($P0)
    $P1 = new 'PtrObj', 8
    $P0 = get_global 'note_destruction'
    $P1.'destroy_func'($P0)
    null $P1
.end

.sub lifetimes
    $P0 = box 0
    set_global 'destroyed', $P0
    # The native stack may still have a word that points to the last one.
    make_garbage()
    make_garbage()
    make_garbage()
    sweep 1
    ok($P0, 'a PtrObj is destroyed')
.end

.sub forgery
    $P0 = new 'ManagedStruct', 8
    $P1 = box 4096
    .fails({setattribute $P0, 'address', $P1}, "Attribute 'address' is private")
    .fails({$S0 = freeze $P0}, 'Cannot freeze a ManagedStruct: it holds an address')
    $P0 = dlfunc $P9, 'abs', 'ii'
    .fails({$S0 = freeze $P0}, 'Cannot freeze a NCI: it holds an address')
    $P0 = new 'StructView', [.DATATYPE_UNION; 2; .DATATYPE_PMC; .DATATYPE_LONG]
    $P1 = $P0.'alloc'()
    $P0[$P1; 1] = 4096
    .fails({$P2 = $P0[$P1; 0]}, 'This memory holds no PMC')
.end
