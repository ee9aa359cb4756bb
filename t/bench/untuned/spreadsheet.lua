-- A spreadsheet whose postfix formulas are compiled to closures.

local COLUMNS, ROWS, INPUT_ROWS = 12, 14, 4
local MODULUS = 100003
local STALE = -1

local function make_random(state)
  return function(limit)
    state = state * 48271 % 2147483647
    return state % limit
  end
end

local function split(text, separator)
  local parts = {}
  for part in text:gmatch("[^" .. separator .. "]+") do parts[#parts + 1] = part end
  return parts
end

-- A cell is a table of the closures that share its state.
local function make_cell(on_recalculate)
  local cached = STALE
  local readers, cell = {}, {}

  function cell.get()
    if cached == STALE then
      cached = cell.formula()
      on_recalculate()
    end
    return cached
  end

  function cell.define(replacement)
    cell.formula = replacement
    cell.invalidate()
  end

  -- The readers of a stale cell are stale already, so the spread stops there.
  function cell.invalidate()
    if cached == STALE then return end
    cached = STALE
    for _, notify in ipairs(readers) do notify() end
  end

  function cell.watch(reader)
    readers[#readers + 1] = reader.invalidate
    return cell.get
  end

  return cell
end

local function constant(value)
  return function() return value end
end

local function fold(combine, operands)
  return function()
    local total = operands[1]()
    for i = 2, #operands do total = combine(total, operands[i]()) end
    return total
  end
end

local Operator = {}
function Operator.sum(left, right) return (left + right) % MODULUS end
function Operator.times(left, right) return left * right % MODULUS end
function Operator.gap(left, right) return math.abs(left - right) end
function Operator.max(left, right) return left < right and right or left end

local function compile_formula(text, cells, reader)
  local stack = {}
  for _, token in ipairs(split(text, " ")) do
    local node
    if token:sub(1, 1) == "@" then
      node = cells[tonumber(token:sub(2)) + 1].watch(reader)
    elseif token:find("^%d") then
      node = constant(tonumber(token))
    else
      local parts, operands = split(token, ":"), {}
      if #parts > 1 then
        for at = tonumber(parts[2]), tonumber(parts[3]) do
          operands[#operands + 1] = cells[at + 1].watch(reader)
        end
      else
        local right = table.remove(stack)
        operands[1], operands[2] = table.remove(stack), right
      end
      node = fold(Operator[parts[1]], operands)
    end
    stack[#stack + 1] = node
  end
  return table.remove(stack)
end

-- A formula reads only the two rows above its own, which rules out cycles.
local function invent_formula(random, row)
  local templates = split("@%d @%d sum %d times,@%d @%d gap %d sum,sum:%d:%d %d gap,max:%d:%d 3 times %d sum", ",")
  local first = (row - 2) * COLUMNS + random(COLUMNS * 2 - 4)
  local last = first + random(4) + 1
  local number = random(97) + 2
  return templates[random(4) + 1]:format(first, last, number)
end

local random = make_random(31337)
local size, inputs = ROWS * COLUMNS, INPUT_ROWS * COLUMNS
local recalculations = 0

local function count_recalculation() recalculations = recalculations + 1 end

local function new_sheet()
  local cells = {}
  for at = 0, size - 1 do
    local cell = make_cell(count_recalculation)
    cells[at + 1] = cell
    local text = at < inputs and tostring(random(1000)) or invent_formula(random, math.floor(at / COLUMNS))
    cell.define(compile_formula(text, cells, cell))
  end
  return cells
end

local edits, checksum = tonumber(arg[1]), 0
local cells = new_sheet()
for edit = 1, edits do
  local target = cells[random(inputs) + 1]
  target.define(constant(random(1000)))
  for at = size - COLUMNS + 1, size do
    checksum = (checksum * 31 + cells[at].get()) % 1000000007
  end
  if edit % 200 == 0 then cells = new_sheet() end
end

print("edits " .. edits)
print("recalculations " .. recalculations)
print("checksum " .. checksum)
