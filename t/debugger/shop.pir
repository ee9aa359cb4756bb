# A program for the debugger's tests to stop in.
.sub main :main
    .local pmc basket, item
    .local int total, count
    $P0 = newclass 'Item'
    addattribute $P0, 'name'
    addattribute $P0, 'price'
    basket = new 'ResizablePMCArray'
    .lex '@basket', basket
    count = 1
  next:
    item = make_item('seed', count)
    push basket, item
    inc count
    if count <= 3 goto next
    total = add_up()
    say total
    push_eh caught
    refuse()
  caught:
    pop_eh
    refuse()
.end

.sub make_item
    .param string name
    .param int price
    $P0 = new 'Item'
    $P1 = box name
    setattribute $P0, 'name', $P1
    $P1 = box price
    setattribute $P0, 'price', $P1
    .return ($P0)
.end

.sub add_up :outer('main')
    .local int sum, index
  next:
    $P0 = find_lex '@basket'
    $P0 = $P0[index]
    $I0 = $P0.'price'()
    sum += $I0
    inc index
    if index < 3 goto next
    .return (sum)
.end

.sub refuse
    die 'no credit'
.end

.namespace ['Item']

.sub price :method
    $P0 = getattribute self, 'price'
    .return ($P0)
.end

.sub get_string :vtable
    say 'an override has run'
    .return ('item')
.end
