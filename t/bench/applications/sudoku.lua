-- A backtracking sudoku solver with objects. Twin of sudoku.pir.
local floor = math.floor
local seed = 1
local function random(bound)
  seed = seed * 48271 % 2147483647
  return seed % bound
end

local Group, Square, Board = {}, {}, {}
Group.__index, Square.__index, Board.__index = Group, Square, Board

function Group.new()
  return setmetatable({ used = { false, false, false, false, false, false, false, false, false } }, Group)
end
function Group:has(digit) return self.used[digit] end
function Group:note(digit, used) self.used[digit] = used end

function Square:allows(digit)
  local groups = self.groups
  for i = 1, #groups do
    if groups[i]:has(digit) then return false end
  end
  return true
end

function Square:candidates()
  local digits = {}
  for digit = 1, 9 do
    if self:allows(digit) then digits[#digits + 1] = digit end
  end
  return digits
end

function Square:write(digit, used)
  self.digit = used and digit or 0
  local groups = self.groups
  for i = 1, #groups do groups[i]:note(digit, used) end
end

function Board.new()
  local groups, squares = {}, {}
  for i = 1, 27 do groups[i] = Group.new() end
  for i = 0, 80 do
    local row, column = floor(i / 9), i % 9
    local block = floor(row / 3) * 3 + floor(column / 3)
    squares[i + 1] = setmetatable({ digit = 0, groups = { groups[row + 1], groups[column + 10], groups[block + 19] } }, Square)
  end
  return setmetatable({ squares = squares }, Board)
end

function Board:deal()
  for i = 0, 80 do
    if random(5) <= 1 then
      local row = floor(i / 9)
      self.squares[i + 1]:write((row * 3 + floor(row / 3) + i) % 9 + 1, true)
    end
  end
end

function Board:solve()
  local squares, fewest, best, choices = self.squares, 10, nil, nil
  for i = 1, #squares do
    local square = squares[i]
    if square.digit == 0 then
      local digits = square:candidates()
      if #digits < fewest then
        fewest, best, choices = #digits, square, digits
        if fewest <= 1 then break end
      end
    end
  end
  if not best then return true end
  for i = fewest, 1, -1 do
    best:write(choices[i], true)
    if self:solve() then return true end
    best:write(choices[i], false)
  end
  return false
end

function Board:__tostring()
  local digits = {}
  for i, square in ipairs(self.squares) do digits[i] = square.digit end
  return table.concat(digits)
end

local check, text = 0, ""
for _ = 1, tonumber(arg[1]) do
  local board = Board.new()
  board:deal()
  assert(board:solve(), "no solution")
  text = tostring(board)
  check = (check * 31 + tonumber(text:sub(37, 45))) % 1000000007
end
print(text)
print(string.format("%d", check))
