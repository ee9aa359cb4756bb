-- Shortest paths with a binary heap. Twin of dijkstra.pir.
local TOWNS, floor = 5000, math.floor
local seed = 1
local function random(bound)
  seed = seed * 48271 % 2147483647
  return seed % bound
end

local Heap = {}
Heap.__index = Heap
function Heap.new() return setmetatable({ keys = {}, items = {}, count = 0 }, Heap) end
function Heap:size() return self.count end

function Heap:insert(key, item)
  local keys, items, hole = self.keys, self.items, self.count + 1
  self.count = hole
  while hole > 1 do
    local parent = floor(hole / 2)
    if keys[parent] <= key then break end
    keys[hole], items[hole] = keys[parent], items[parent]
    hole = parent
  end
  keys[hole], items[hole] = key, item
end

function Heap:extract()
  local keys, items, size = self.keys, self.items, self.count - 1
  local top_key, top_item, key, item = keys[1], items[1], keys[size + 1], items[size + 1]
  self.count = size
  local hole = 1
  while hole * 2 <= size do
    local child = hole * 2
    if child < size and keys[child + 1] < keys[child] then child = child + 1 end
    if key <= keys[child] then break end
    keys[hole], items[hole] = keys[child], items[child]
    hole = child
  end
  keys[hole], items[hole] = key, item
  return top_key, top_item
end

local function build_graph()
  local graph = {}
  for town = 1, TOWNS do
    local edges = {}
    for road = 1, random(6) + 2 do
      local target = random(TOWNS) + 1
      edges[road] = { target = target, weight = random(100) + 1 }
    end
    graph[town] = edges
  end
  return graph
end

local function shortest_paths(graph, source)
  local distances, heap = {}, Heap.new()
  for town = 1, TOWNS do distances[town] = 1000000 end
  distances[source] = 0
  heap:insert(0, source)
  while heap:size() > 0 do
    local distance, town = heap:extract()
    if distance <= distances[town] then
      local edges = graph[town]
      for i = 1, #edges do
        local edge = edges[i]
        local target, total = edge.target, distance + edge.weight
        if total < distances[target] then
          distances[target] = total
          heap:insert(total, target)
        end
      end
    end
  end
  return distances
end

local graph, check = build_graph(), 0
for _ = 1, tonumber(arg[1]) do
  local distances = shortest_paths(graph, random(TOWNS) + 1)
  for town = 1, TOWNS do check = (check * 31 + distances[town]) % 1000000007 end
end
print(string.format("%d", check))
