-- An assembler and a stack machine. Twin of bytecode.pir.
local PUSH, LOAD, STORE, JUMP, ADD, MUL, DIV, MOD, LESS = 0, 1, 2, 3, 5, 6, 7, 8, 9
local floor = math.floor

local function assemble(source)
  local symbols, count, words, code = {}, 0, {}, {}
  for word in ("push load store jump unless add mul div mod less halt"):gmatch("%S+") do
    symbols[word], count = count, count + 1
  end
  for word in source:gmatch("%S+") do
    if word:sub(-1) == ":" then symbols[word:sub(1, -2)] = #words + 1 else words[#words + 1] = word end
  end
  for i, word in ipairs(words) do code[i] = symbols[word] or tonumber(word) end
  return code
end

local function calculate(opcode, a, b)
  if opcode == ADD then return a + b end
  if opcode == MUL then return a * b end
  if opcode == DIV then return floor(a / b) end
  if opcode == MOD then return a % b end
  return a < b and 1 or 0
end

local Machine = {}
Machine.__index = Machine
function Machine.new() return setmetatable({ stack = {}, top = 0, memory = { 0, 0, 0 } }, Machine) end

function Machine:push(value)
  local top = self.top + 1
  self.top, self.stack[top] = top, value
end

function Machine:pop()
  local top = self.top
  self.top = top - 1
  return self.stack[top]
end

function Machine:run(code, input)
  local memory, pc = self.memory, 1
  memory[1] = input
  while true do
    local opcode = code[pc]
    pc = pc + 1
    if opcode > LESS then
      return self:pop()
    elseif opcode >= ADD then
      local b = self:pop()
      self:push(calculate(opcode, self:pop(), b))
    else
      local operand = code[pc]
      pc = pc + 1
      if opcode == PUSH then
        self:push(operand)
      elseif opcode == LOAD then
        self:push(memory[operand + 1])
      elseif opcode == STORE then
        memory[operand + 1] = self:pop()
      elseif opcode == JUMP or self:pop() == 0 then
        pc = operand
      end
    end
  end
end

local code = assemble([[
outer: load 0 unless end load 0 store 1
inner: push 1 load 1 less unless next
load 2 push 1 add store 2
load 1 push 2 mod unless even
load 1 push 3 mul push 1 add store 1 jump inner
even: load 1 push 2 div store 1 jump inner
next: load 0 push -1 add store 0 jump outer
end: load 2 halt
]])
print(string.format("%d", Machine.new():run(code, tonumber(arg[1]))))
