-- A recursive-descent JSON parser. Twin of json.pir.
local byte, find, sub = string.byte, string.find, string.sub
local seed = 1
local function random(bound)
  seed = seed * 48271 % 2147483647
  return seed % bound
end

local function document(count)
  local records = {}
  for id = count, 1, -1 do
    local user = random(100000)
    local score = random(1000)
    records[#records + 1] = string.format(
      '{"id": %d, "name": "user %d", "scores": [%d, 17, 4096], "address": {"city": "Port Augusta", "floor": %d}, "tags": ["new", "trial"]}',
      id, user, score, random(90))
  end
  return "[" .. table.concat(records, ",\n  ") .. "]"
end

local function digest(value)
  local kind = type(value)
  if kind == "number" then return value end
  if kind == "string" then return #value end
  local sum = 0
  if value[1] then
    for i = 1, #value do sum = sum + digest(value[i]) end
  else
    for key, member in pairs(value) do sum = sum + digest(member) * #key end
  end
  return sum
end

local Parser = {}
Parser.__index = Parser
function Parser.new() return setmetatable({ position = 1, text = "" }, Parser) end

function Parser:parse(text)
  self.text = text
  return self:value()
end

function Parser:peek()
  local code = byte(self.text, self.position)
  while code <= 32 do
    self.position = self.position + 1
    code = byte(self.text, self.position)
  end
  return code
end

function Parser:accept(code)
  if self:peek() ~= code then return false end
  self.position = self.position + 1
  return true
end

function Parser:expect(code)
  if not self:accept(code) then error("unexpected character") end
end

function Parser:value()
  local code = self:peek()
  if code == 123 then
    self:expect(123)
    local result = {}
    repeat
      local key = self:quoted()
      self:expect(58)
      result[key] = self:value()
    until not self:accept(44)
    self:expect(125)
    return result
  elseif code == 91 then
    self:expect(91)
    local result = {}
    repeat result[#result + 1] = self:value() until not self:accept(44)
    self:expect(93)
    return result
  elseif code == 34 then
    return self:quoted()
  end
  return self:number()
end

function Parser:quoted()
  self:expect(34)
  local start = self.position
  local stop = find(self.text, '"', start, true)
  self.position = stop + 1
  return sub(self.text, start, stop - 1)
end

function Parser:number()
  local text, start = self.text, self.position
  local stop, code = start, byte(text, start)
  while code >= 48 and code <= 57 do
    stop = stop + 1
    code = byte(text, stop)
  end
  self.position = stop
  return tonumber(sub(text, start, stop - 1))
end

local text, check = document(300), 0
for _ = 1, tonumber(arg[1]) do
  check = (check * 31 + digest(Parser.new():parse(text))) % 1000000007
end
print(string.format("%d", check))
