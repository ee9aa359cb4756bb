-- Sales reports from CSV. Twin of report.pir.
local format, floor = string.format, math.floor
local regions = { "north", "south", "east", "west", "coast", "inland" }
local products = { "kettle", "lamp", "chair", "desk", "rug", "clock", "mirror", "shelf", "stool", "vase" }
local seed = 1
local function random(bound)
  seed = seed * 48271 % 2147483647
  return seed % bound
end

local function money(cents)
  local text = tostring(floor(cents / 100))
  for at = #text - 3, 1, -3 do text = text:sub(1, at) .. "," .. text:sub(at + 1) end
  return format("$%s.%02d", text, cents % 100)
end

local Group = {}
Group.__index = Group

function Group:record(units, price)
  self.units = self.units + units
  self.cents = self.cents + units * price
end

function Group:__tostring()
  return format("%-16s %5d %12s %s", self.name, self.units, money(self.cents), ("#"):rep(floor(self.units / 10)))
end

local function invent_sales(count)
  local out = {}
  for i = 1, count do
    local region = regions[random(6) + 1]
    local product = products[random(10) + 1]
    local units = random(20)
    out[i] = format("%s,%s,%d,%d\n", region, product, units, random(50000))
  end
  return table.concat(out)
end

local function summarise(csv)
  local groups = {}
  for region, product, units, price in csv:gmatch("([^,]*),([^,]*),([^,]*),([^\n]*)\n") do
    local name = region:upper() .. "/" .. product
    local group = groups[name]
    if not group then
      group = setmetatable({ name = name, units = 0, cents = 0 }, Group)
      groups[name] = group
    end
    group:record(tonumber(units), tonumber(price))
  end
  return groups
end

local function by_revenue(a, b)
  if a.cents ~= b.cents then return a.cents > b.cents end
  return a.name < b.name
end

local function render(groups)
  local rows, lines = {}, {}
  for _, group in pairs(groups) do rows[#rows + 1] = group end
  table.sort(rows, by_revenue)
  for i = 1, #rows do lines[i] = tostring(rows[i]) end
  return table.concat(lines, "\n")
end

local check, text = 0, ""
for _ = 1, tonumber(arg[1]) do
  text = render(summarise(invent_sales(500)))
  check = (check * 31 + #text + (text:find("NORTH/kettle", 1, true) or 0) - 1) % 1000000007
end
print(text:match("[^\n]*"))
print(format("%d", check))
