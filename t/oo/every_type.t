#!/usr/bin/env corella
# A subclass of any core type behaves like its parent, and keeps the attributes that it adds.

.sub main :main
    .include 'test_more.pir'
    .local pmc names, found
    found = new 'ResizablePMCArray'
    $P0 = get_hll_namespace
    names = iter $P0
  next_name:
    $S0 = shift names
    $P0 = get_class $S0
    if null $P0 goto skip_name
    push found, $P0
  skip_name:
    if names goto next_name
    $I0 = elements found
    $I0 = $I0 > 30
    ok($I0, 'the core types are found')
  next_class:
    $P0 = shift found
    check($P0)
    if found goto next_class
    done_testing()
.end

.sub check
    .param pmc parent
    .local pmc plain, child, object, copied
    .local string name
    name = parent
    # Some types are abstract, or need an argument.
    push_eh done
    plain = new parent
    pop_eh
    if null plain goto done

    child = subclass parent
    child.'add_attribute'('added_pmc')
    child.'add_attribute'('added_string', 'String')
    child.'add_attribute'('added_int', 'Integer')
    object = new child
    $S0 = concat name, '!'
    setattribute object, 'added_pmc', $S0
    $S0 = concat name, '?'
    setattribute object, 'added_string', $S0
    setattribute object, 'added_int', 7

    $S0 = behaviour(plain)
    $S1 = behaviour(object)
    is($S1, $S0, name)
    $S2 = name
    $S2 .= '!'
    $S2 .= name
    $S2 .= '?7'
    sweep 1
    $S0 = added(object)
    is($S0, $S2, '... keeps its attributes')

    push_eh done
    copied = clone plain
    pop_eh
    copied = clone object
    sweep 1
    $S0 = added(copied)
    is($S0, $S2, '... and so does its clone')
  done:
.end

.sub added
    .param pmc object
    $S0 = getattribute object, 'added_pmc'
    $S1 = getattribute object, 'added_string'
    $S0 .= $S1
    $S1 = getattribute object, 'added_int'
    $S0 .= $S1
    .return ($S0)
.end

# Notes the result in $S0, or else the type of the exception.
.macro attempt(code)
    $S0 = 'done'
    push_eh .$caught
    .code
    goto .$note
  .label $caught:
    .get_results ($P9)
    $I9 = $P9['type']
    $S0 = $I9
    $S0 .= '!'
  .label $note:
    pop_eh
    push notes, $S0
.endm

# What a series of ordinary operations does to the object.
.sub behaviour
    .param pmc object
    .local pmc notes
    notes = new 'ResizableStringArray'
    $I0 = defined object
    push notes, $I0
    $I0 = does object, 'array'
    push notes, $I0
    .attempt({$I0 = elements object})
    .attempt({$I0 = istrue object})
    # These have a part outside the program, or a number of their own.
    $I0 = isa object, 'Env'
    $I2 = can object, 'add_static'
    if $I0 goto done
    if $I2 goto done
    .attempt({object = 3})
    .attempt({push object, 5})
    .attempt({object[0] = 4})
    .attempt({$S0 = object[0]})
    .attempt({object['key'] = 6})
    .attempt({$S0 = object['key']})
    .attempt({object += 2})
    .attempt({$S0 = pop object})
    $I0 = -1
    .attempt({$I0 = object})
    push notes, $I0
  done:
    $S0 = join ' ', notes
    .return ($S0)
.end
