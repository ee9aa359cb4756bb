-- Spreadsheet recalculation. Twin of spreadsheet.pir.
local COLUMNS, ROWS = 26, 40
local seed = 1
local function random(bound)
  seed = seed * 48271 % 2147483647
  return seed % bound
end
local function address(column, row) return string.char(column + 65) .. row end

local function average(cells)
  local total = 0
  for i = 1, #cells do total = total + cells[i]:get() end
  return total / #cells
end

local function spread(cells) return math.abs(average(cells) - cells[1]:get()) * 4 end

local Cell = {}
Cell.__index = Cell
function Cell:get() return self.value end

function Cell:enter(value)
  self:invalidate()
  self.value = value
end

function Cell:invalidate()
  if not self.value then return end
  self.value = false
  local dependents = self.dependents
  for i = 1, #dependents do dependents[i]:invalidate() end
end

local Formula = { invalidate = Cell.invalidate }
Formula.__index = Formula

function Formula:depend_on(cell)
  table.insert(self.inputs, cell)
  table.insert(cell.dependents, self)
end

function Formula:get()
  if not self.value then self.value = self.compute(self.inputs) end
  return self.value
end

local sheet, functions = {}, { average, spread, average }
for row = 1, ROWS do
  for column = 0, COLUMNS - 1 do
    local cell
    if row == 1 then
      cell = setmetatable({ value = 100, dependents = {} }, Cell)
    else
      cell = setmetatable({ value = false, dependents = {}, inputs = {}, compute = functions[random(3) + 1] }, Formula)
      for _ = 1, random(3) + 2 do cell:depend_on(sheet[address(random(COLUMNS), row - 1)]) end
    end
    sheet[address(column, row)] = cell
  end
end

local check = 0
for _ = 1, tonumber(arg[1]) do
  local cell = sheet[address(random(COLUMNS), 1)]
  cell:enter(random(1000))
  for column = 0, COLUMNS - 1 do
    check = (check * 31 + math.floor(sheet[address(column, ROWS)]:get())) % 1000000007
  end
end
print(string.format("%d", check))
