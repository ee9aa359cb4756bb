-- A least-recently-used cache. Twin of cache.pir.
local CAPACITY = 2000
local seed = 1
local function random(bound)
  seed = seed * 48271 % 2147483647
  return seed % bound
end

local function load(key, id)
  if id % 199 == 198 then error("no such user", 0) end
  return key:upper() .. "@example.org"
end

local Entry = {}
Entry.__index = Entry
function Entry.new(key, value)
  return setmetatable({ key = key, value = value, newer = false, older = false }, Entry)
end

function Entry:unlink()
  local newer, older = self.newer, self.older
  newer.older, older.newer = older, newer
end

function Entry:link_after(newer)
  local older = newer.older
  self.newer, self.older = newer, older
  newer.older, older.newer = self, self
end

local Cache = {}
Cache.__index = Cache
function Cache.new()
  local ring = Entry.new()
  ring.newer, ring.older = ring, ring
  return setmetatable({ entries = {}, ring = ring, count = 0 }, Cache)
end

function Cache:get(key)
  local entry = self.entries[key]
  if not entry then return nil end
  entry:unlink()
  entry:link_after(self.ring)
  return entry.value
end

function Cache:put(key, value)
  if self.count < CAPACITY then
    self.count = self.count + 1
  else
    local oldest = self.ring.newer
    oldest:unlink()
    self.entries[oldest.key] = nil
  end
  local entry = Entry.new(key, value)
  entry:link_after(self.ring)
  self.entries[key] = entry
end

local cache, hits, failures, check = Cache.new(), 0, 0, 0
for _ = 1, tonumber(arg[1]) do
  local id = random(random(6000) + 1)
  local key = "user:" .. id
  local ok, value = true, cache:get(key)
  if value then
    hits = hits + 1
  else
    ok, value = pcall(load, key, id)
    if ok then cache:put(key, value) else failures = failures + 1 end
  end
  if ok then check = (check * 31 + #value) % 1000000007 end
end
print(string.format("%d %d %d", hits, failures, check))
