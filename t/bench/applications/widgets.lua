-- Lays out a dialog of nested rows and columns at many window sizes, and clicks on it.

local floor = math.floor

local seed = 9001
local function random(limit)
  seed = seed * 48271 % 2147483647
  return seed % limit
end

-- Inherited methods are copied, so that every call needs just one look-up.
local function subclass(parent)
  local class = {}
  for name, method in pairs(parent) do class[name] = method end
  class.__index = class
  return class
end

local Widget = {}

function Widget:place(left, top, width, height)
  self.left, self.top, self.width, self.height = left, top, width, height
end

function Widget:contains(x, y)
  return x >= self.left and x < self.left + self.width and y >= self.top and y < self.top + self.height
end

function Widget:find() return self end

function Widget:click() return 0 end

local Label = subclass(Widget)

function Label:measure() return #self.text * 7, 14 end

local Toggle = subclass(Label)

-- The tick makes a checked toggle wider, so clicks change the next layout.
function Toggle:measure()
  local width, height = Label.measure(self)
  if self.checked then width = width + 16 end
  return width + 8, height + 6
end

function Toggle:click()
  self.checked = not self.checked
  return self.checked and 2 or 1
end

local Row = subclass(Widget)

function Row:push(child) self.children[#self.children + 1] = child end

-- Layout works along and across the row. A column is a row whose orient swaps the axes.
function Row:measure()
  local children, lengths = self.children, self.lengths
  local total, thickest = 0, 0
  for i = 1, #children do
    local along, across = self:orient(children[i]:measure())
    lengths[i] = along
    total = total + along
    if across > thickest then thickest = across end
  end
  self.total = total
  return self:orient(total, thickest)
end

-- Each child gets a share of the room in proportion to the length it asked for.
function Row:place(left, top, width, height)
  Widget.place(self, left, top, width, height)
  local children, lengths, total = self.children, self.lengths, self.total
  local position, edge = self:orient(left, top)
  local room, across = self:orient(width, height)
  for i = 1, #children do
    local share = floor(lengths[i] * room / total)
    local x, y = self:orient(position, edge)
    children[i]:place(x, y, self:orient(share, across))
    position = position + share
  end
end

function Row:find(x, y)
  local children = self.children
  for i = 1, #children do
    local child = children[i]
    if child:contains(x, y) then return child:find(x, y) end
  end
  return self
end

function Row:orient(first, second) return first, second end

local Column = subclass(Row)

function Column:orient(first, second) return second, first end

-- Rows and columns alternate down to the fourth level, which holds the controls.
local function build(depth)
  if depth < 4 then
    local panel = setmetatable({ children = {}, lengths = {} }, depth % 2 == 0 and Column or Row)
    for _ = 1, random(3) + 3 do panel:push(build(depth + 1)) end
    return panel
  end
  local control = random(2) == 1 and setmetatable({ checked = false }, Toggle) or setmetatable({}, Label)
  control.text = ("Notifications"):sub(1, random(10) + 3)
  return control
end

local dialog = build(0)
local checksum = 0
for _ = 1, tonumber(arg[1]) do
  dialog:measure()
  local width = random(900) + 2400
  local height = random(600) + 900
  dialog:place(0, 0, width, height)
  for _ = 1, 25 do
    local x = random(width)
    local y = random(height)
    checksum = (checksum * 31 + dialog:find(x, y):click()) % 1000000007
  end
end
print(string.format("smallest window: %d x %d", dialog:measure()))
print(string.format("click checksum: %d", checksum))
