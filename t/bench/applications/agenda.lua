-- Expands the recurring appointments of many diaries with generators, merges them in order
-- of time, and finds the clashes and the free time between them.

local wrap, yield = coroutine.wrap, coroutine.yield
local DAY, YEAR = 1440, 525600
local MONTH_LENGTHS = { 31, 28, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31 }

-- A generator first takes its arguments and pauses. Every later call yields the start and
-- the end of the next appointment, in minutes from New Year. None of them ever finishes.
local function start(body, ...)
  local generator = wrap(body)
  generator(...)
  return generator
end

local function every_few_days(begins, minutes, days)
  local period = days * DAY
  yield()
  while true do
    yield(begins, begins + minutes)
    begins = begins + period
  end
end

local function weekly(time_of_day, minutes, weekdays)
  local monday = 0
  yield()
  while true do
    for i = 1, #weekdays do
      local begins = (monday + weekdays[i]) * DAY + time_of_day
      yield(begins, begins + minutes)
    end
    monday = monday + 7
  end
end

-- A date that a month lacks falls on the month's last day.
local function monthly(time_of_day, minutes, date)
  local first = 0
  yield()
  while true do
    for _, days in ipairs(MONTH_LENGTHS) do
      local begins = (first + math.min(date, days - 1)) * DAY + time_of_day
      yield(begins, begins + minutes)
      first = first + days
    end
  end
end

local function outside_holiday(source, leaves, returns)
  yield()
  while true do
    local begins, ends = source()
    if begins < leaves or begins >= returns then yield(begins, ends) end
  end
end

local function merge(left, right)
  yield()
  local left_begins, left_ends = left()
  local right_begins, right_ends = right()
  while true do
    if right_begins < left_begins then
      yield(right_begins, right_ends)
      right_begins, right_ends = right()
    else
      yield(left_begins, left_ends)
      left_begins, left_ends = left()
    end
  end
end

-- Joins appointments that overlap into one busy spell, and also yields how many clashed.
local function busy_spells(source)
  yield()
  local next_begins, next_ends = source()
  while true do
    local begins, ends, clashes = next_begins, next_ends, 0
    next_begins, next_ends = source()
    while next_begins < ends do
      clashes = clashes + 1
      if next_ends > ends then ends = next_ends end
      next_begins, next_ends = source()
    end
    yield(begins, ends, clashes)
  end
end

local seed = 1582
local function random(limit)
  seed = seed * 48271 % 2147483647
  return seed % limit
end

local function random_rule()
  local time_of_day = random(36) * 15 + 480
  local minutes = (random(8) + 1) * 15
  local kind = random(4)
  if kind == 0 then return start(monthly, time_of_day, minutes, random(31)) end
  if kind == 1 then return start(every_few_days, time_of_day, minutes, random(10) + 1) end
  local weekdays, weekday = {}, random(3)
  repeat
    weekdays[#weekdays + 1] = weekday
    weekday = weekday + random(3) + 1
  until weekday >= 5
  return start(weekly, time_of_day, minutes, weekdays)
end

-- Merging from a queue keeps the tree of generators shallow.
local function random_diary()
  local queue = {}
  for i = 1, random(6) + 5 do queue[i] = random_rule() end
  while #queue > 1 do
    local left = table.remove(queue, 1)
    local right = table.remove(queue, 1)
    queue[#queue + 1] = start(merge, left, right)
  end
  local leaves = random(340)
  return start(busy_spells, start(outside_holiday, queue[1], leaves * DAY, (leaves + 21) * DAY))
end

local busy, all_clashes, short_breaks = 0, 0, 0
for _ = 1, tonumber(arg[1]) do
  local free_since = 0
  for begins, ends, clashes in random_diary() do
    if begins >= YEAR then break end
    all_clashes = all_clashes + clashes
    busy = busy + ends - begins
    if begins - free_since <= 30 then short_breaks = short_breaks + 1 end
    free_since = ends
  end
end
print(string.format("busy minutes: %d\nclashes: %d\nshort breaks: %d", busy, all_clashes, short_breaks))
