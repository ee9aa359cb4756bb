-- Infers the types of random terms of a small functional language by unification.
-- Terms and types are tables; an ill-typed term raises an error.

local function variable() return { name = "?" } end
local function construct(name, ...) return { name = name, parts = { ... } } end
local function reject(reason) error({ message = reason }) end

local function resolve(type)
  while type.link do type = type.link end
  return type
end

local function check_occurs(unknown, type)
  type = resolve(type)
  if unknown == type then reject("infinite type") end
  if type.parts then
    for _, part in ipairs(type.parts) do check_occurs(unknown, part) end
  end
end

local function unify(left, right)
  left, right = resolve(left), resolve(right)
  if left == right then return end
  if left.name == "?" then
    check_occurs(left, right)
    left.link = right
  elseif right.name == "?" then
    return unify(right, left)
  elseif left.name ~= right.name then
    reject("mismatch")
  else
    for i = 1, #left.parts do unify(left.parts[i], right.parts[i]) end
  end
end

-- Variables are numbered as they are met, so equal types print alike.
local function show(type, numbered)
  type = resolve(type)
  if type.name == "?" then
    if not type.label then
      numbered.count = numbered.count + 1
      type.label = "t" .. numbered.count
    end
    return type.label
  end
  if #type.parts == 0 then return type.name end
  local texts = {}
  for i, part in ipairs(type.parts) do texts[i] = show(part, numbered) end
  return type.name .. "(" .. table.concat(texts, ",") .. ")"
end

local function infer(term, scope)
  local kind = term.kind
  if kind == "number" then return construct("int") end
  if kind == "name" then return scope[term.name] or reject("unbound name") end
  if kind == "lambda" then
    local parameter = variable()
    scope[term.name] = parameter
    local body = infer(term.body, scope)
    scope[term.name] = nil
    return construct("fun", parameter, body)
  end
  local first = infer(term.first, scope)
  if kind == "let" then
    scope[term.name] = first
    local result = infer(term.second, scope)
    scope[term.name] = nil
    return result
  end
  local second = infer(term.second, scope)
  if kind == "apply" then
    local result = variable()
    unify(first, construct("fun", second, result))
    return result
  end
  if kind == "pair" then return construct("pair", first, second) end
  local list = construct("list", first)
  if kind == "wrap" then return construct("pair", list, second) end
  unify(list, second)
  return list
end

local seed = 31337
local kinds = { "lambda", "let", "let", "pair", "wrap", "apply", "cons", "leaf" }

local function random(limit)
  seed = seed * 48271 % 2147483647
  return seed % limit
end

local function name_of(level) return "x" .. level end

-- Each binder is named after its nesting level, so none hides another.
local function random_term(depth, bound)
  local kind = depth == 0 and "leaf" or bound < 2 and "lambda" or kinds[random(8) + 1]
  if kind == "leaf" then
    local roll = random(100)
    if roll < 15 then return { kind = "number" } end
    -- Now and then a name is out of scope, as after a slip of the hand.
    return { kind = "name", name = name_of(roll == 99 and bound or random(bound)) }
  elseif kind == "lambda" then
    return { kind = kind, name = name_of(bound), body = random_term(depth - 1, bound + 1) }
  end
  local first = random_term(depth - 1, bound)
  if kind == "let" then
    return { kind = kind, first = first, name = name_of(bound), second = random_term(depth - 1, bound + 1) }
  end
  return { kind = kind, first = first, second = random_term(depth - 1, bound) }
end

local function classify(term, signatures)
  local ok, result = pcall(infer, term, {})
  if not ok then return result.message end
  local signature = show(result, { count = 0 })
  signatures[signature] = (signatures[signature] or 0) + 1
  return "well typed"
end

local verdicts, signatures = {}, {}
for _ = 1, tonumber(arg[1]) do
  local verdict = classify(random_term(6, 0), signatures)
  verdicts[verdict] = (verdicts[verdict] or 0) + 1
end
for _, verdict in ipairs({ "well typed", "mismatch", "infinite type", "unbound name" }) do
  print(verdict .. ": " .. (verdicts[verdict] or 0))
end
local distinct, most, commonest = 0, 0, ""
for signature, count in pairs(signatures) do
  distinct = distinct + 1
  if count > most or (count == most and signature < commonest) then most, commonest = count, signature end
end
print(distinct .. " distinct types, most often " .. commonest)
