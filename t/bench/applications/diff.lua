-- A line diff by longest common subsequence. Twin of diff.pir.
local max, insert = math.max, table.insert
local vocabulary = { "let", "value", "count", "index", "total", "return", "print", "while", "item", "name" }
local seed = 1
local function random(bound)
  seed = seed * 48271 % 2147483647
  return seed % bound
end

local function invent_line()
  local line = ""
  for _ = 0, random(4) do line = line .. " " .. vocabulary[random(10) + 1] end
  return line
end

local function revise(lines)
  local result = {}
  for i = 1, #lines do result[i] = random(12) == 0 and invent_line() or lines[i] end
  insert(result, table.remove(result, 1))
  return result
end

local function common_lengths(a, b)
  local width, row = #b, {}
  for j = 0, width do row[j] = 0 end
  local lengths = { [0] = row }
  for i = 1, #a do
    local above, line = row, a[i]
    row = { [0] = 0 }
    for j = 1, width do
      if line == b[j] then row[j] = above[j - 1] + 1 else row[j] = max(above[j], row[j - 1]) end
    end
    lengths[i] = row
  end
  return lengths
end

local function diff(a, b)
  local lengths, script, i, j = common_lengths(a, b), {}, #a, #b
  while i > 0 or j > 0 do
    if a[i] == b[j] then
      i, j = i - 1, j - 1
    elseif j == 0 or i > 0 and lengths[i - 1][j] > lengths[i][j - 1] then
      insert(script, 1, "-" .. a[i])
      i = i - 1
    else
      insert(script, 1, "+" .. b[j])
      j = j - 1
    end
  end
  return script
end

local old, check = {}, 0
for i = 1, 200 do old[i] = invent_line() end
for _ = 1, tonumber(arg[1]) do
  local revised = revise(old)
  check = (check * 31 + #table.concat(diff(old, revised), "\n")) % 1000000007
  old = revised
end
print(string.format("%d", check))
