-- Keeps the revision history of a document: Myers diff, hunks and patching.

local KEEP, DELETE, INSERT = 0, 1, 2
local CONTEXT_LINES = 3
local DISTINCT_LINES = 150

local seed = 7001
local function random(limit)
  seed = seed * 48271 % 2147483647
  return seed % limit
end

-- Long documents tend to lose lines and short ones to gain them.
local function revise(old)
  local edited, total, at = {}, #old, 0
  while true do
    local stop = math.min(at + random(50), total)
    while at < stop do
      at = at + 1
      edited[#edited + 1] = old[at]
    end
    if at >= total then return edited end
    at = at + random(4)
    for _ = 1, random(total >= 400 and 4 or 5) do
      edited[#edited + 1] = random(DISTINCT_LINES)
    end
  end
end

local function walk_back(trace, edited, slot, x, y)
  local script, added = {}, {}
  for cost = #trace, 1, -1 do
    local previous = table.remove(trace)
    local step, start = INSERT, slot < cost and previous[slot + 1] or 0
    if slot > 0 and previous[slot] >= start then
      step, start = DELETE, previous[slot] + 1
    end
    while x > start do
      script[#script + 1] = KEEP
      x, y = x - 1, y - 1
    end
    script[#script + 1] = step
    if step == INSERT then
      added[#added + 1] = edited[y]
      y = y - 1
    else
      x, slot = x - 1, slot - 1
    end
  end
  for _ = 1, x do script[#script + 1] = KEEP end
  return script, added
end

-- Returns the edit script and the lines it inserts, both last step first.
local function diff(old, edited)
  local old_size, edited_size = #old, #edited
  local trace, previous = {}, {}
  for cost = 0, old_size + edited_size do
    -- row[s + 1] holds the furthest x on diagonal 2s - cost.
    local row = {}
    for slot = 0, cost do
      local x = slot < cost and previous[slot + 1] or 0
      if slot > 0 and previous[slot] >= x then x = previous[slot] + 1 end
      local y = x - slot * 2 + cost
      while x < old_size and y < edited_size and old[x + 1] == edited[y + 1] do
        x, y = x + 1, y + 1
      end
      row[slot + 1] = x
      if x >= old_size and y >= edited_size then
        return walk_back(trace, edited, slot, x, y)
      end
    end
    trace[#trace + 1] = row
    previous = row
  end
end

-- Changes share a hunk when their context lines would touch.
local function count_hunks(script)
  local reach = CONTEXT_LINES * 2
  local hunks, gap = 0, reach + 1
  for i = #script, 1, -1 do
    if script[i] == KEEP then
      gap = gap + 1
    else
      if gap > reach then hunks = hunks + 1 end
      gap = 0
    end
  end
  return hunks
end

-- Uses up the script and its lines.
local function apply(old, script, added)
  local patched, at = {}, 1
  while #script > 0 do
    local step = table.remove(script)
    if step == INSERT then
      patched[#patched + 1] = table.remove(added)
    else
      if step == KEEP then patched[#patched + 1] = old[at] end
      at = at + 1
    end
  end
  return patched
end

local function digest(lines)
  local sum = 0
  for i = 1, #lines do sum = (sum * 151 + lines[i]) % 1000000007 end
  return sum
end

local old = {}
for i = 1, 400 do old[i] = random(DISTINCT_LINES) end

local deleted, inserted, hunks, mismatches, checksum = 0, 0, 0, 0, 0
for _ = 1, tonumber(arg[1]) do
  local edited = revise(old)
  local script, added = diff(old, edited)
  hunks = hunks + count_hunks(script)
  inserted = inserted + #added
  deleted = deleted + #added + #old - #edited
  local patched = apply(old, script, added)
  local sum = digest(patched)
  if sum ~= digest(edited) then mismatches = mismatches + 1 end
  checksum = (checksum * 31 + sum) % 1000000007
  old = patched
end

print("deleted " .. deleted)
print("inserted " .. inserted)
print("hunks " .. hunks)
print("mismatches " .. mismatches)
print("checksum " .. checksum)
