#!/usr/bin/env corella
# Multiple dispatch: subs, methods and operators.

.include 't/pmc/fails.pir'

.macro picks(argument, expected)
    $S0 = kind(.argument)
    is($S0, .expected, .expected)
.endm

.sub main :main
    .include 'test_more.pir'
    .picks(1, 'int')
    .picks(1.5, 'scalar')
    $P0 = box 1
    .picks($P0, 'Integer')
    null $P0
    .picks($P0, 'anything')
    $P1 = subclass 'Integer', ['Late'; 'Comer']
    $P0 = new $P1
    .picks($P0, 'a class made after the first call')
    .fails({kind()}, "No applicable candidates found to dispatch to for 'kind'")

    $P0 = newclass 'Pen'
    $P0 = subclass $P0, 'Quill'
    $P1 = new $P0
    $S0 = $P1.'draw'(1)
    is($S0, 'quill', "a class's own candidates come first")
    $S0 = $P1.'draw'('text')
    is($S0, 'pen', "its ancestors' serve the rest")

    $P2 = box 2
    $P3 = $P1 + $P2
    is($P3, 'pen plus', 'a :multi sub defines an operator')
    .const 'Sub' times = 'times'
    add_multi 'multiply', 'Integer,Pen,PMC', times
    $P3 = $P2 * $P1
    is($P3, 'times pen', 'so does add_multi')
    $P3 = find_multi 'multiply', 'Integer,Quill,PMC'
    is($P3, 'times', 'find_multi')
    $P4 = new ['Late'; 'Comer']
    $P3 = $P4 + $P2
    is($P3, 2, "a vaguer signature leaves a core type's arithmetic alone")
    done_testing()
.end

.sub kind :multi(int)
    .return ('int')
.end

.sub kind :multi(Integer)
    .return ('Integer')
.end

.sub kind :multi(['scalar'])
    .return ('scalar')
.end

.sub kind :multi(['Late'; 'Comer'])
    .return ('a class made after the first call')
.end

.sub kind :multi(_)
    .return ('anything')
.end

.sub add :multi(Pen, _, _)
    .return ('pen plus')
.end

.sub add :multi(_, _, _)
    .return ('anything plus')
.end

.sub times
    .return ('times pen')
.end

.namespace ['Pen']

.sub draw :method :multi(_, string)
    .param string text
    .return ('pen')
.end

.sub draw :method :multi(_, int)
    .param int size
    .return ('pen')
.end

.namespace ['Quill']

.sub draw :method :multi(_, Integer)
    .param pmc size
    .return ('quill')
.end
