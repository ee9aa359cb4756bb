-- Finds the yield and duration of bonds by Newton's method on dual numbers,
-- which overload the arithmetic operators.

local seed, steps = 1694, 0
local Dual = {}

-- A dual number carries a value and its derivative through arithmetic.
local function dual(value, slope) return setmetatable({ value = value, slope = slope }, Dual) end
local function constant(value) return dual(value, 0.0) end

function Dual:__add(other) return dual(self.value + other.value, self.slope + other.slope) end

function Dual:__mul(other)
  return dual(self.value * other.value, self.slope * other.value + self.value * other.slope)
end

function Dual:__div(other)
  local quotient = self.value / other.value
  return dual(quotient, (self.slope - quotient * other.slope) / other.value)
end

local function random(limit)
  seed = seed * 48271 % 2147483647
  return seed % limit
end

-- The yearly payments on 100 of face value. A sinking bond repays it in equal parts.
local function cash_flows(years, rate, options)
  local flows, owed = {}, 100.0
  for year = 1, years do
    local repaid = 0.0
    if options.sinking then
      repaid = 100.0 / years
    elseif year == years then
      repaid = owed
    end
    flows[year] = owed * rate + repaid
    owed = owed - repaid
  end
  return flows
end

local function present_value(flows, rate)
  local discount = constant(1.0)
  local growth, sum = discount + rate, constant(0.0)
  for _, flow in ipairs(flows) do
    discount = discount / growth
    sum = sum + constant(flow) * discount
  end
  return sum
end

-- Returns the yield and the modified duration.
local function solve(flows, price)
  local rate = 0.02
  while true do
    steps = steps + 1
    local worth = present_value(flows, dual(rate, 1.0))
    local excess = worth.value - price
    if math.abs(excess) < 0.000001 then return rate, -worth.slope / price end
    rate = rate - excess / worth.slope
  end
end

local count, yields, durations = tonumber(arg[1]), 0.0, 0.0
for _ = 1, count do
  local years = random(29) + 2
  local coupon = 0.00125 * random(64)
  local flows = cash_flows(years, coupon, { sinking = random(3) == 0 })
  local rate, duration = solve(flows, 0.1 * random(300) + 80.0)
  yields, durations = yields + rate, durations + duration
end
print(("%d bonds, %d Newton steps"):format(count, steps))
print(("mean yield %.8f"):format(yields / count))
print(("mean duration %.6f years"):format(durations / count))
