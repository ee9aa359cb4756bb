-- N switches: each resume is one, and so is each yield.
local count = tonumber(arg[1])
local yield = coroutine.yield
local resume = coroutine.wrap(function()
  while true do yield() end
end)
for _ = 1, count // 2 do resume() end
print(count)
