-- Plans a courier's rounds by always driving to the nearest open address, found in a k-d tree.

local abs = math.abs
local seed, visits = 1860, 0

local function random(limit)
  seed = seed * 48271 % 2147483647
  return seed % limit
end

-- The two coordinates change places at each level, so a node always splits on its "along".
local function insert(node, address, along, across)
  if not node then return { address = address, along = along, across = across, open = true } end
  local side = along < node.along and "low" or "high"
  node[side] = insert(node[side], address, across, along)
  return node
end

local function nearest(tree, from)
  local best, shortest = nil, 1000000
  local function search(node, along, across)
    visits = visits + 1
    local offset = along - node.along
    if node.open then
      local distance = abs(offset) + abs(across - node.across)
      if distance < shortest then best, shortest = node, distance end
    end
    local near, far
    if offset < 0 then near, far = node.low, node.high else near, far = node.high, node.low end
    if near then search(near, across, along) end
    -- The far side matters only if the dividing street is nearer than the best address so far.
    if far and abs(offset) < shortest then search(far, across, along) end
  end
  search(tree, from[1], from[2])
  return best, shortest
end

local function drive_round(stops)
  local tree
  for _ = 1, stops do
    local x = random(1000)
    local y = random(1000)
    tree = insert(tree, { x, y }, x, y)
  end
  -- The depot is in the middle of the town.
  local position, driven = { 500, 500 }, 0
  for _ = 1, stops do
    local stop, distance = nearest(tree, position)
    stop.open = false
    position, driven = stop.address, driven + distance
  end
  return driven
end

local total = 0
for _ = 1, tonumber(arg[1]) do total = total + drive_round(250) end
print(string.format("blocks driven: %d\nnodes visited: %d", total, visits))
