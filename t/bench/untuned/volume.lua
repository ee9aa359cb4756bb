-- Runs N random requests against an in-memory file system with folders, links
-- and a quota. Requests that fail raise errors, which are counted by kind.

local QUOTA = 60000

local seed = 1969
local function random_below(limit)
  seed = seed * 48271 % 2147483647
  return seed % limit
end

local function fail(kind, path)
  error({ message = kind, payload = path })
end

local function class(parent)
  local methods = setmetatable({}, parent)
  methods.__index = methods
  return methods
end

local Node = class()
function Node:size() return 0 end
function Node:grow(_, path) fail("not a file", path) end

local File = class(Node)
function File:size() return self.content end
function File:read() return self:size() end
function File:grow(bytes) self.content = self.content + bytes end

local Link = class(Node)
function Link:read(volume) return volume:find(self.content):read(volume) end

local Folder = class(Node)

function Folder:size()
  local total = 0
  for _, node in pairs(self.content) do total = total + node:size() end
  return total
end

local Volume = class()

-- The entries of the folder that holds a path, and the last name in the path.
function Volume:locate(path)
  local steps = {}
  for name in path:gmatch("[^/]+") do steps[#steps + 1] = name end
  local node = self.root
  for i = 1, #steps - 1 do
    node = node.content[steps[i]]
    if getmetatable(node) ~= Folder then fail("missing", path) end
  end
  return node.content, steps[#steps]
end

function Volume:find(path)
  local entries, name = self:locate(path)
  return entries[name] or fail("missing", path)
end

function Volume:create(path, kind, content)
  local entries, name = self:locate(path)
  if entries[name] then fail("exists", path) end
  local node = setmetatable({ content = content }, kind)
  entries[name] = node
  return node
end

function Volume:remove(path)
  self.used = self.used - self:find(path):size()
  local entries, name = self:locate(path)
  entries[name] = nil
end

function Volume:append(path, bytes)
  if self.used + bytes > QUOTA then fail("quota", path) end
  local found, node = pcall(self.find, self, path)
  if not found then node = self:create(path, File, 0) end
  node:grow(bytes, path)
  self.used = self.used + bytes
end

local function random_folder(names)
  local path = ""
  for _ = 1, random_below(3) do path = path .. names[random_below(4) + 1] .. "/" end
  return path
end

local function serve(volume, names)
  local folder = random_folder(names)
  local roll = random_below(100)
  local path = folder .. names[random_below(4) + (roll < 12 and 1 or 5)]
  if roll < 8 then
    volume:create(path, Folder, {})
  elseif roll >= 9 and roll < 12 then
    return volume:find(path):size()
  elseif roll < 15 then
    volume:remove(path)
  elseif roll < 18 then
    -- Links lead only to an index and never are one, so they cannot loop.
    volume:create(folder .. "todo", Link, random_folder(names) .. "index")
  elseif roll < 55 then
    volume:append(path, random_below(900))
  else
    return volume:find(path):read(volume)
  end
  return 0
end

local volume = setmetatable({ root = setmetatable({ content = {} }, Folder), used = 0 }, Volume)
local names = { "docs", "src", "music", "tmp", "notes", "draft", "index", "todo" }
local outcomes, bytes_read = {}, 0
for _ = 1, tonumber(arg[1]) do
  local succeeded, result = pcall(serve, volume, names)
  local outcome = succeeded and "ok" or result.message
  if succeeded then bytes_read = bytes_read + result end
  outcomes[outcome] = (outcomes[outcome] or 0) + 1
end
for _, outcome in ipairs({ "ok", "missing", "exists", "not a file", "quota" }) do
  print(outcome .. ": " .. (outcomes[outcome] or 0))
end
print("bytes read: " .. bytes_read)
print("bytes used: " .. volume.used)
