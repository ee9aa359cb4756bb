-- Property-based testing: generators and properties are built from closures, and
-- every counterexample found is shrunk until no smaller one fails.

local function make_random(state)
  return function(limit)
    state = state * 48271 % 2147483647
    return state % limit
  end
end

-- A domain pairs two functions. draw(random) makes a value. shrink(value, fails)
-- returns a smaller value that still fails, or nil.
local function new_domain(draw, shrink) return { draw = draw, shrink = shrink } end

local function naturals(limit)
  local function draw(random) return random(limit) end
  local function shrink(value, fails)
    local step = value
    while step > 0 do
      if fails(value - step) then return value - step end
      step = math.floor(step / 2)
    end
  end
  return new_domain(draw, shrink)
end

-- A copy of the list with one item replaced, or dropped if there is no replacement.
local function edited(list, position, replacement)
  local copy = {}
  for i = 1, #list do
    if i ~= position then
      copy[#copy + 1] = list[i]
    elseif replacement then
      copy[#copy + 1] = replacement
    end
  end
  return copy
end

local function lists_of(element, longest)
  local function draw(random)
    local list = {}
    for i = 1, random(longest) + 1 do list[i] = element.draw(random) end
    return list
  end
  local function shrink(list, fails)
    for dropped = 1, #list do
      local smaller = edited(list, dropped)
      if fails(smaller) then return smaller end
    end
    local position = 1
    local function fails_here(candidate) return fails(edited(list, position, candidate)) end
    while position <= #list do
      local item = element.shrink(list[position], fails_here)
      if item then return edited(list, position, item) end
      position = position + 1
    end
  end
  return new_domain(draw, shrink)
end

local function each(list, action)
  for _, item in ipairs(list) do action(item) end
end

local function total(value)
  if type(value) ~= "table" then return value end
  local sum = 0
  each(value, function(item) sum = sum + total(item) end)
  return sum
end

local function longest_rise(list)
  local previous, run, best = -1, 0, 0
  each(list, function(item)
    run = item > previous and run + 1 or 1
    previous = item
    if run > best then best = run end
  end)
  return best
end

local function stays_below(measure, bound)
  return function(value) return measure(value) < bound end
end

local function check(title, domain, property, random, trials)
  local calls, failures, steps, weight = 0, 0, 0, 0
  local function fails(value)
    calls = calls + 1
    return not property(value)
  end
  for _ = 1, trials do
    local value = domain.draw(random)
    if fails(value) then
      failures = failures + 1
      while true do
        local smaller = domain.shrink(value, fails)
        if not smaller then break end
        value, steps = smaller, steps + 1
      end
      weight = weight + total(value)
    end
  end
  print(("%s: %d failures, %d shrinks, %d calls, weight %d"):format(title, failures, steps, calls, weight))
end

local trials, random, bytes = tonumber(arg[1]), make_random(9001), naturals(256)
local flat, nested = lists_of(bytes, 14), lists_of(lists_of(bytes, 4), 5)
check("small sum", flat, stays_below(total, 1200), random, trials)
check("short rises", flat, stays_below(longest_rise, 4), random, trials)
check("small nested sum", nested, stays_below(total, 1500), random, trials)
