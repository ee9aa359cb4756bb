-- Streams N tide gauge readings through a chain of coroutines that drop spikes,
-- fill gaps, smooth the level and pick out high and low water.

local PERIOD, WINDOW = 124, 9
local yield = coroutine.yield
local readings = tonumber(arg[1])
local counts = { spikes = 0, filled = 0, high = 0, low = 0 }

local gauge = coroutine.wrap(function()
  local seed = 1872
  for time = 0, readings - 1 do
    seed = seed * 48271 % 2147483647
    local noise = seed % 1000
    if noise >= 40 then
      -- Two parabolas stand in for a sine wave.
      local phase, swing = time % PERIOD / 62.0, 600.0
      if phase >= 1.0 then phase, swing = phase - 1.0, -600.0 end
      local level = (1.0 - phase) * phase * swing + seed % 13
      if noise >= 985 then level = level + 400.0 end
      yield(time, level)
    end
  end
end)

local drop_spikes = coroutine.wrap(function()
  local trusted = 0.0
  for time, level in gauge do
    if level - trusted > 200.0 then
      counts.spikes = counts.spikes + 1
    else
      trusted = level
      yield(time, level)
    end
  end
end)

local fill_gaps = coroutine.wrap(function()
  local last_time, last_level = -1, 0.0
  for time, level in drop_spikes do
    local slope = (level - last_level) / (time - last_time)
    for missing = last_time + 1, time - 1 do
      last_level = last_level + slope
      counts.filled = counts.filled + 1
      yield(missing, last_level)
    end
    last_time, last_level = time, level
    yield(time, level)
  end
end)

local smooth = coroutine.wrap(function()
  local window = {}
  for time, level in fill_gaps do
    window[#window + 1] = level
    if #window >= WINDOW then
      local sum = 0.0
      for _, sample in ipairs(window) do sum = sum + sample end
      table.remove(window, 1)
      -- The mean belongs to the middle of the window.
      yield(time - 4, sum / WINDOW)
    end
  end
end)

-- Yields a record for each turn of the tide. A turn counts only when the water
-- has come well back from it, so that ripples are ignored.
local turning_points = coroutine.wrap(function()
  local direction, extreme, extreme_time = 1.0, 0.0, 0
  for time, level in smooth do
    local progress = (level - extreme) * direction
    if progress > 0.0 then
      extreme, extreme_time = level, time
    elseif progress <= -30.0 then
      yield({ time = extreme_time, level = extreme, kind = direction > 0.0 and "high" or "low" })
      direction, extreme, extreme_time = -direction, level, time
    end
  end
end)

local last_high, longest, previous, travel = 0, 0, 0.0, 0.0
for turn in turning_points do
  counts[turn.kind] = counts[turn.kind] + 1
  travel = travel + math.abs(turn.level - previous)
  previous = turn.level
  if turn.kind == "high" then
    longest = math.max(longest, turn.time - last_high)
    last_high = turn.time
  end
end
for _, name in ipairs({ "spikes", "filled", "high", "low" }) do print(name .. " " .. counts[name]) end
print(("longest cycle %d, total rise and fall %.2f"):format(longest, travel))
