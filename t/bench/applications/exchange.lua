-- Matches limit, iceberg and market orders by price and time on a few order books,
-- and settles each trade between the traders' accounts.

local function class(parent)
  local methods = setmetatable({}, parent)
  methods.__index = methods
  return methods
end

local function new(methods)
  local object = setmetatable({}, methods)
  if object.init then object:init() end
  return object
end

local Random = class()
function Random:init() self.state = 20011 end
function Random:below(limit)
  self.state = self.state * 48271 % 2147483647
  return self.state % limit
end

local Account = class()
function Account:init() self.cash, self.shares = 0, 0 end
function Account:settle(shares, price)
  self.shares = self.shares + shares
  self.cash = self.cash - shares * price
end

-- A plain limit order. Its side is 1 to buy and -1 to sell.
local Order = class()
function Order:setup(account, side, price, remaining)
  self.account, self.side, self.price, self.unfilled = account, side, price, remaining
end
function Order:remaining() return self.unfilled end
function Order:visible() return self:remaining() end
function Order:may_rest() return true end
function Order:accepts(offer) return (self.price - offer) * self.side >= 0 end
function Order:fill(shares, price)
  self.unfilled = self.unfilled - shares
  self.account:settle(self.side * shares, price)
end

local IcebergOrder = class(Order)
function IcebergOrder:visible() return math.min(self:remaining(), 25) end

local MarketOrder = class(Order)
function MarketOrder:accepts() return true end
function MarketOrder:may_rest() return false end

-- One side of a book: a binary heap with the most urgent order on top.
local Queue = class()
function Queue:init() self.heap = {} end
function Queue:best() return self.heap[1] end

function Queue:insert(order)
  local heap, rank = self.heap, order.rank
  local slot = #heap + 1
  while slot > 1 do
    local above = math.floor(slot / 2)
    local parent = heap[above]
    if parent.rank < rank then break end
    heap[slot] = parent
    slot = above
  end
  heap[slot] = order
end

function Queue:remove_best()
  local heap = self.heap
  local last = table.remove(heap)
  local count = #heap
  if count == 0 then return end
  local slot = 1
  while slot * 2 <= count do
    local below = slot * 2
    if below < count and heap[below + 1].rank < heap[below].rank then below = below + 1 end
    local child = heap[below]
    if last.rank < child.rank then break end
    heap[slot] = child
    slot = below
  end
  heap[slot] = last
end

local Book = class()
function Book:init()
  self.bids, self.asks, self.last_price, self.volume = new(Queue), new(Queue), 5000, 0
end

function Book:submit(order, arrival)
  local own, opposite = self.bids, self.asks
  if order.side < 0 then own, opposite = opposite, own end
  while true do
    local wanted = order:remaining()
    if wanted == 0 then return end
    local resting = opposite:best()
    if not resting or not order:accepts(resting.price) then break end
    local shares, price = math.min(resting:visible(), wanted), resting.price
    order:fill(shares, price)
    resting:fill(shares, price)
    self.last_price = price
    self.volume = self.volume + shares
    if resting:remaining() == 0 then opposite:remove_best() end
  end
  if order:may_rest() then
    -- One number orders by price first and by arrival second.
    order.rank = order.price * order.side * -100000000 + arrival
    own:insert(order)
  end
end

local function instances(methods, count)
  local list = {}
  for i = 1, count do list[i] = new(methods) end
  return list
end

local total = tonumber(arg[1])
local random, books, accounts = new(Random), instances(Book, 4), instances(Account, 50)
local kinds = { Order, Order, Order, Order, IcebergOrder, MarketOrder }
for arrival = 0, total - 1 do
  local book = books[random:below(4) + 1]
  local account = accounts[random:below(50) + 1]
  local side = random:below(2) * 2 - 1
  local price = book.last_price + random:below(21) - 10
  local shares = random:below(100) + 1
  local order = new(kinds[random:below(6) + 1])
  order:setup(account, side, price, shares)
  book:submit(order, arrival)
end
for _, book in ipairs(books) do
  print(("volume %d, last price %d"):format(book.volume, book.last_price))
end
print(("first account: shares %d, cash %d"):format(accounts[1].shares, accounts[1].cash))
