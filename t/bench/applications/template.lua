-- A text template, compiled once and rendered many times. Twin of template.pir.
local goods = { "salt & pepper", "tea", "fish & chips", "marmalade", "bread" }
local filters = { shout = string.upper, escape = function(text) return (text:gsub("&", "&amp;")) end }
local seed = 1
local function random(bound)
  seed = seed * 48271 % 2147483647
  return seed % bound
end

local function invent_order(id)
  local items = {}
  local order = { id = id, customer = "guest " .. random(500), items = items }
  for i = 1, random(6) + 1 do
    local name = goods[random(5) + 1]
    items[i] = { name = name, count = random(12) }
  end
  return order
end

local function look_up(scopes, name)
  for i = #scopes, 1, -1 do
    local value = scopes[i][name]
    if value then return value end
  end
end

local Text, Field, Section = {}, {}, {}
Text.__index, Field.__index, Section.__index = Text, Field, Section

function Text:render(_, out) out[#out + 1] = self.text end

function Field:render(scopes, out)
  local text = tostring(look_up(scopes, self.name))
  out[#out + 1] = self.filter and self.filter(text) or text
end

function Section.compile(name, next_piece)
  local children = {}
  while true do
    children[#children + 1] = setmetatable({ text = next_piece() }, Text)
    local tag = next_piece()
    if not tag or tag == "/" then return setmetatable({ name = name, children = children }, Section) end
    if tag:sub(1, 1) == "#" then
      children[#children + 1] = Section.compile(tag:sub(2), next_piece)
    else
      local field, filter = tag:match("([^|]*)|?(.*)")
      children[#children + 1] = setmetatable({ name = field, filter = filters[filter] or false }, Field)
    end
  end
end

function Section:render_with(scope, scopes, out)
  scopes[#scopes + 1] = scope
  local children = self.children
  for i = 1, #children do children[i]:render(scopes, out) end
  scopes[#scopes] = nil
end

function Section:render(scopes, out)
  local items = look_up(scopes, self.name)
  for i = 1, #items do self:render_with(items[i], scopes, out) end
end

local source = "<h1>Order %id% for %customer|shout%</h1><ul>%#items%<li>%count% of %name|escape% for %customer%</li>%/%</ul>"
local template, check, text = Section.compile(nil, source:gmatch("[^%%]+")), 0, ""
for id = tonumber(arg[1]), 1, -1 do
  local out = {}
  template:render_with(invent_order(id), {}, out)
  text = table.concat(out)
  check = (check * 31 + #text) % 1000000007
end
print(text)
print(string.format("%d", check))
