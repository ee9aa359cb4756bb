-- Plays N random actions on a line editor whose commands are objects that can
-- be grouped, undone and redone.

local HISTORY_LIMIT = 50

local seed = 1976
local function random_below(limit)
  seed = seed * 48271 % 2147483647
  return seed % limit
end

local function class(parent)
  local methods = setmetatable({}, parent)
  methods.__index = methods
  return methods
end

local function new(methods)
  local object = setmetatable({}, methods)
  if object.init then object:init() end
  return object
end

local Command = class()

function Command:at(row, column)
  self.row, self.column = row, column
  return self
end

-- The row, and its text on either side of the column.
function Command:halves(lines)
  local line = lines[self.row]
  return self.row, line:sub(1, self.column), line:sub(self.column + 1)
end

function Command:apply(lines) self:put_in(lines) end
function Command:revert(lines) self:take_out(lines) end

local Insert = class(Command)

function Insert:set_text(text) self.text = text end

function Insert:put_in(lines)
  local row, before, after = self:halves(lines)
  lines[row] = before .. self.text .. after
end

function Insert:take_out(lines)
  local row, before, after = self:halves(lines)
  lines[row] = before .. after:sub(#self.text + 1)
end

local Erase = class(Insert)
function Erase:apply(lines) self:take_out(lines) end
function Erase:revert(lines) self:put_in(lines) end

local Break = class(Command)

function Break:put_in(lines)
  local row, before, after = self:halves(lines)
  lines[row] = before
  table.insert(lines, row + 1, after)
end

function Break:take_out(lines)
  local row, before = self:halves(lines)
  lines[row] = before .. table.remove(lines, row + 1)
end

local Join = class(Break)
function Join:apply(lines) self:take_out(lines) end
function Join:revert(lines) self:put_in(lines) end

local Group = class(Command)
function Group:init() self.steps = {} end
function Group:add(step) self.steps[#self.steps + 1] = step end

function Group:apply(lines)
  for _, step in ipairs(self.steps) do step:apply(lines) end
end

function Group:revert(lines)
  for i = #self.steps, 1, -1 do self.steps[i]:revert(lines) end
end

local Editor = class()

function Editor:init()
  self.lines, self.done, self.undone = { "begin here" }, {}, {}
end

function Editor:perform(command)
  command:apply(self.lines)
  for i = #self.undone, 1, -1 do self.undone[i] = nil end
  table.insert(self.done, command)
  if #self.done > HISTORY_LIMIT then table.remove(self.done, 1) end
end

function Editor:undo() return self:travel("done", "undone", "revert") end
function Editor:redo() return self:travel("undone", "done", "apply") end

function Editor:travel(from, to, action)
  local command = table.remove(self[from])
  if not command then return 0 end
  command[action](command, self.lines)
  table.insert(self[to], command)
  return 1
end

local function choose_command(lines, words)
  local rows = #lines
  local row = random_below(rows) + 1
  local line = lines[row]
  local column = random_below(#line + 1)
  local roll = random_below(20)
  if roll < 2 then
    local group = new(Group)
    for indented = row, math.min(row + 3, rows) do
      local step = new(Insert)
      step:set_text("  ")
      group:add(step:at(indented, 0))
    end
    return group
  elseif roll < 7 then
    if roll >= 4 and row < rows and rows >= 80 then return new(Join):at(row, #line) end
    return new(Break):at(row, column)
  end
  local command
  if (roll < 11 or #line > 60) and column < #line then
    command = new(Erase)
    command:set_text(line:sub(column + 1, column + 16))
  else
    command = new(Insert)
    command:set_text(words[random_below(8) + 1])
  end
  return command:at(row, column)
end

local words = { "if ", "count ", "return ", "(next) ", "= 0; ", "while ", "total ", "+ " }
local editor = new(Editor)
local lines = editor.lines
local undone, redone, checksum = 0, 0, 0
for action = tonumber(arg[1]), 1, -1 do
  local roll = random_below(10)
  if roll < 2 then
    undone = undone + editor:undo()
  elseif roll == 2 then
    redone = redone + editor:redo()
  else
    editor:perform(choose_command(lines, words))
  end
  checksum = (checksum * 33 + #lines[action % #lines + 1]) % 1000000007
end
print(("lines %d\nundone %d, redone %d\nchecksum %d\nfirst line <%s>"):format(#lines, undone, redone, checksum, lines[1]))
