-- Expression trees of polymorphic nodes. Twin of expressions.pir.
local seed = 1
local function random(bound)
  seed = seed * 48271 % 2147483647
  return seed % bound
end

local function class(parent)
  local cls = {}
  for name, method in pairs(parent or {}) do cls[name] = method end
  cls.__index = cls
  return cls
end

local Literal, Variable, Binary = class(), class(), class()
function Literal:evaluate(_) return self.value end
function Literal:show() return tostring(self.value) end
function Variable:evaluate(scope) return scope[self.name] end
function Variable:show() return self.name end
function Binary:evaluate(scope) return self:apply(self.left:evaluate(scope), self.right:evaluate(scope)) end
function Binary:show() return "(" .. self.left:show() .. self:symbol() .. self.right:show() .. ")" end

local Sum, Product, Larger = class(Binary), class(Binary), class(Binary)
function Sum:symbol() return " + " end
function Sum:apply(a, b) return a + b end
function Product:symbol() return " * " end
function Product:apply(a, b) return a * b % 10007 end
function Larger:symbol() return " max " end
function Larger:apply(a, b) return a > b and a or b end

local operators, names = { Sum, Product, Larger }, { "width", "height", "depth" }

local function grow(depth)
  if depth > 0 and random(5) > 0 then
    local operator = operators[random(3) + 1]
    local left = grow(depth - 1)
    return setmetatable({ left = left, right = grow(depth - 1) }, operator)
  end
  local choice = random(6)
  if choice < 3 then return setmetatable({ name = names[choice + 1] }, Variable) end
  return setmetatable({ value = random(100) }, Literal)
end

local scope, check = {}, 0
for n = tonumber(arg[1]), 1, -1 do
  local tree = grow(7)
  check = check + #tree:show()
  for round = 0, 19 do
    scope.width, scope.height, scope.depth = round, n, check % 100
    check = (check * 31 + tree:evaluate(scope)) % 1000000007
  end
end
print(string.format("%d", check))
