-- A spell-checker over a trie. Twin of spelling.pir.
local sub, syllables = string.sub, {}
for s in ("a an ar be ca co de e en fi in is la lo ma mi ne no o or pa ra re sa se st ta te ti un"):gmatch("%S+") do
  syllables[#syllables + 1] = s
end
local seed = 1
local function random(bound)
  seed = seed * 48271 % 2147483647
  return seed % bound
end

local function invent_word()
  local word = ""
  for _ = 1, random(3) + 2 do word = word .. syllables[random(30) + 1] end
  return word
end

local Node = {}
Node.__index = Node
function Node.new() return setmetatable({ children = {}, word = false }, Node) end

function Node:insert(word)
  local node = self
  for at = 1, #word do
    local letter, children = sub(word, at, at), node.children
    node = children[letter]
    if not node then
      node = Node.new()
      children[letter] = node
    end
  end
  node.word = word
end

function Node:follow(word, from)
  local node = self
  for at = from, #word do
    node = node.children[sub(word, at, at)]
    if not node then return false end
  end
  return node.word
end

function Node:collect(word, at, found)
  local match = self:follow(word, at)
  if match then found[match] = true end
end

function Node:suggest(word, at, found)
  self:collect(word, at + 1, found)
  for _, child in pairs(self.children) do
    child:collect(word, at, found)
    child:collect(word, at + 1, found)
  end
  local child = at <= #word and self.children[sub(word, at, at)]
  if child then child:suggest(word, at + 1, found) end
end

local root, known, check = Node.new(), 0, 0
for _ = 1, 5000 do root:insert(invent_word()) end
for _ = 1, tonumber(arg[1]) do
  local word = invent_word()
  if root:follow(word, 1) then
    known = known + 1
  else
    local found = {}
    root:suggest(word, 1, found)
    check = check * 31
    for suggestion in pairs(found) do check = check + #suggestion end
    check = check % 1000000007
  end
end
print(string.format("%d %d", known, check))
