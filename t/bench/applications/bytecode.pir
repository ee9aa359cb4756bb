# An assembler and a stack machine, which sums the Collatz steps of the numbers up to N.
# size: 14000

.const int PUSH = 0
.const int LOAD = 1
.const int STORE = 2
.const int JUMP = 3
.const int UNLESS = 4
.const int ADD = 5
.const int MUL = 6
.const int DIV = 7
.const int MOD = 8
.const int LESS = 9

.sub main :main
    .param pmc argv
    .local pmc code, machine
    $P0 = newclass 'Machine'
    addattribute $P0, 'stack'
    addattribute $P0, 'memory'
    code = assemble(<<'SOURCE')
outer: load 0 unless end load 0 store 1
inner: push 1 load 1 less unless next
load 2 push 1 add store 2
load 1 push 2 mod unless even
load 1 push 3 mul push 1 add store 1 jump inner
even: load 1 push 2 div store 1 jump inner
next: load 0 push -1 add store 0 jump outer
end: load 2 halt
SOURCE
    machine = new 'Machine'
    $I0 = argv[1]
    $I0 = machine.'run'(code, $I0)
    say $I0
.end

.sub assemble
    .param string source
    .local pmc symbols, words, code, it
    .local string word
    symbols = new 'Hash'
    $P0 = split ' ', 'push load store jump unless add mul div mod less halt'
    it = iter $P0
  mnemonic:
    word = shift it
    $I0 = elements symbols
    symbols[word] = $I0
    if it goto mnemonic

    $P0 = split "\n", source
    source = join ' ', $P0
    $P0 = split ' ', source
    it = iter $P0
    words = new 'ResizableStringArray'
  scan:
    unless it goto resolve
    word = shift it
    if word == '' goto scan
    $I0 = index word, ':'
    if $I0 >= 0 goto label
    push words, word
    goto scan
  label:
    word = substr word, 0, $I0
    $I0 = elements words
    symbols[word] = $I0
    goto scan

  resolve:
    code = new 'ResizableIntegerArray'
    it = iter words
  encode:
    word = shift it
    $I0 = word
    $I1 = exists symbols[word]
    unless $I1 goto emit
    $I0 = symbols[word]
  emit:
    push code, $I0
    if it goto encode
    .return (code)
.end

.namespace ['Machine']

.sub init :vtable :method
    $P0 = new 'ResizableIntegerArray'
    setattribute self, 'stack', $P0
    $P0 = new 'FixedIntegerArray'
    $P0 = 3
    setattribute self, 'memory', $P0
.end

.sub push :method
    .param int value
    $P0 = getattribute self, 'stack'
    push $P0, value
.end

.sub pop :method
    $P0 = getattribute self, 'stack'
    $I0 = pop $P0
    .return ($I0)
.end

.sub run :method
    .param pmc code
    .param int input
    .local pmc memory
    .local int pc, opcode, operand, a, b
    memory = getattribute self, 'memory'
    memory[0] = input
    memory[2] = 0
    pc = 0
  fetch:
    opcode = code[pc]
    inc pc
    if opcode > LESS goto halt
    if opcode >= ADD goto binary
    operand = code[pc]
    inc pc
    if opcode == PUSH goto op_push
    if opcode == LOAD goto op_load
    if opcode == STORE goto op_store
    if opcode == JUMP goto op_jump
    a = self.'pop'()
    if a goto fetch
  op_jump:
    pc = operand
    goto fetch
  op_load:
    operand = memory[operand]
  op_push:
    self.'push'(operand)
    goto fetch
  op_store:
    a = self.'pop'()
    memory[operand] = a
    goto fetch
  binary:
    b = self.'pop'()
    a = self.'pop'()
    a = calculate(opcode, a, b)
    self.'push'(a)
    goto fetch
  halt:
    .tailcall self.'pop'()
.end

.sub calculate
    .param int opcode
    .param int a
    .param int b
    if opcode == ADD goto op_add
    if opcode == MUL goto op_mul
    if opcode == DIV goto op_div
    if opcode == MOD goto op_mod
    $I0 = islt a, b
    .return ($I0)
  op_add:
    $I0 = a + b
    .return ($I0)
  op_mul:
    $I0 = a * b
    .return ($I0)
  op_div:
    $I0 = a / b
    .return ($I0)
  op_mod:
    $I0 = a % b
    .return ($I0)
.end
