-- Builds random animations out of tweens, sequences, loops and blends, each one a closure
-- from time to position, and plays them while watchers follow the motion.

local abs, floor = math.abs, math.floor

local function make_random(seed)
  return function(limit)
    seed = seed * 48271 % 2147483647
    return seed % limit
  end
end

-- An easing reshapes time, which always runs from 0 to 1.
local function ease_square(t) return t * t end

local function ease_smooth(t) return (3 - t * 2) * t * t end

local function mirror(easing)
  return function(t) return 1 - easing(1 - t) end
end

local function tween(start, distance, easing)
  return function(t) return easing(t) * distance + start end
end

-- Joins two motions in one of three ways. The share is the first one's part of the time or weight.
local function combine(way, first, second, share)
  if way == 0 then
    return function(t)
      local one, other = first(t), second(t)
      return (one - other) * share + other
    end
  elseif way == 1 then
    -- The second motion repeats three times, as a small wobble on top of the first.
    return function(t)
      local laps = t * 3
      return first(t) + second(laps - floor(laps)) * 0.125
    end
  end
  return function(t)
    if t < share then return first(t / share) end
    return second((t - share) / (1 - share))
  end
end

-- Returns a watcher that calls back whenever the position crosses the line.
local function tripwire(line, on_cross)
  local was_beyond = false
  return function(position)
    local beyond = position > line
    if beyond ~= was_beyond then
      was_beyond = beyond
      on_cross()
    end
  end
end

local random = make_random(1928)
local easings = { ease_square, mirror(ease_square), ease_smooth }
local crossings = 0

local function count_crossing() crossings = crossings + 1 end

local function invent_motion(depth)
  if depth > 0 then
    local way = random(5)
    if way ~= 4 then
      local first = invent_motion(depth - 1)
      local second = invent_motion(depth - 1)
      return combine(way, first, second, (random(9) + 4) / 16)
    end
  end
  local start = random(400)
  local distance = random(300) - 150
  return tween(start, distance, easings[random(3) + 1])
end

local travelled = 0.0
for _ = 1, tonumber(arg[1]) do
  local motion = invent_motion(4)
  local watcher = tripwire(random(400), count_crossing)
  local previous = motion(0.0)
  for frame = 1, 48 do
    local position = motion(frame / 48)
    watcher(position)
    travelled = travelled + abs(position - previous)
    previous = position
  end
end
print(string.format("crossings: %d\ndistance travelled: %d", crossings, floor(travelled)))
