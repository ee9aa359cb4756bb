-- Runs batches of commands against a warehouse inventory as transactions.

local PRODUCTS, CUSTOMERS = 60, 25

local seed = 1977
local function random(limit)
  seed = seed * 48271 % 2147483647
  return seed % limit
end

local function random_key(prefix, limit) return prefix .. random(limit) end

local function fail(reason, subject) error({ message = reason, payload = subject }) end

local function lookup(store, name, key)
  return store[name][key] or fail("not in " .. name)
end

-- Every change goes through the journal so that it can be undone.
local function adjust(store, record, field, change)
  local before, journal = record[field], store.journal
  journal[#journal + 1] = { record = record, field = field, before = before }
  record[field] = before + change
  return before + change
end

local function roll_back(store, mark)
  local journal = store.journal
  while #journal > mark do
    local entry = table.remove(journal)
    entry.record[entry.field] = entry.before
  end
end

local actions = {}

function actions.sell(store, command)
  local customer = lookup(store, "customers", command.customer)
  local product = lookup(store, "products", command.product)
  local quantity = command.quantity
  if adjust(store, customer, "owes", product.price * quantity) > customer.limit then fail("over limit") end
  if adjust(store, product, "stock", -quantity) < 0 then fail("shortage", product) end
end

function actions.take_back(store, command)
  local customer = lookup(store, "customers", command.customer)
  local product = lookup(store, "products", command.product)
  if product.perishable then fail("perishable") end
  adjust(store, product, "stock", 1)
  adjust(store, customer, "owes", -product.price)
end

function actions.pay(store, command)
  local customer = lookup(store, "customers", command.customer)
  adjust(store, customer, "owes", -customer.owes)
end

local function tally(store, outcome)
  store.outcomes[outcome] = (store.outcomes[outcome] or 0) + 1
end

local function execute(store, command)
  local action = actions[command.action]
  while true do
    local mark = #store.journal
    local ok, failure = pcall(action, store, command)
    if ok then return end
    if failure.message ~= "shortage" then error(failure) end
    roll_back(store, mark)
    local product = failure.payload
    adjust(store, product, "stock", product.pallet)
    tally(store, "restocked")
  end
end

local function execute_all(store, batch)
  for _, command in ipairs(batch) do execute(store, command) end
end

local function transact(store, batch)
  store.journal = {}
  local ok, failure = pcall(execute_all, store, batch)
  if ok then return "committed" end
  roll_back(store, 0)
  return failure.message
end

-- Keys run a little past those that exist, as mistyped ones would.
local function invent_batch()
  local batch = {}
  local customer = random_key("cust", CUSTOMERS + 1)
  for i = 1, random(6) + 1 do
    local product = random_key("sku", PRODUCTS + 1)
    local quantity = random(9) + 1
    local roll = random(10)
    local action = roll < 7 and "sell" or roll < 9 and "pay" or "take_back"
    batch[i] = { customer = customer, product = product, quantity = quantity, action = action }
  end
  return batch
end

local function open_store()
  local products, customers = {}, {}
  for number = 0, PRODUCTS - 1 do
    local price = random(90) + 5
    products["sku" .. number] = { stock = 0, price = price, pallet = random(60) + 20, perishable = number % 5 == 0 }
  end
  for number = 0, CUSTOMERS - 1 do
    customers["cust" .. number] = { owes = 0, limit = random(4000) + 1500 }
  end
  return { products = products, customers = customers, outcomes = {} }
end

local function total(records, field)
  local sum = 0
  for _, record in pairs(records) do sum = sum + record[field] end
  return sum
end

local store = open_store()
for _ = 1, tonumber(arg[1]) do tally(store, transact(store, invent_batch())) end

for _, name in ipairs { "committed", "restocked", "over limit", "perishable", "not in products", "not in customers" } do
  print(name .. " " .. (store.outcomes[name] or 0))
end
print("stock " .. total(store.products, "stock"))
print("owed " .. total(store.customers, "owes"))
