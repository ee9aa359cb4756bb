# Runs batches of commands against a warehouse inventory, each batch as one
# transaction. Records are hashes and failures are exceptions: a shortage is
# repaired by restocking and trying again, anything else undoes the batch.
# size: 110000

.const int PRODUCTS = 60
.const int CUSTOMERS = 25

.sub random
    .param int limit
    $P0 = get_global 'seed'
    $I0 = $P0
    $I0 *= 48271
    $I0 %= 2147483647
    $P0 = $I0
    $I0 %= limit
    .return ($I0)
.end

.sub random_key
    .param string prefix
    .param int limit
    $I0 = random(limit)
    $S0 = $I0
    $S0 = concat prefix, $S0
    .return ($S0)
.end

.sub fail
    .param string reason
    .param pmc subject :optional
    .param int has_subject :opt_flag
    .local pmc failure
    failure = new 'Exception'
    failure['message'] = reason
    unless has_subject goto raise
    failure['payload'] = subject
  raise:
    throw failure
.end

.sub lookup
    .param pmc store
    .param string table
    .param string key
    .local pmc record
    record = store[table;key]
    if null record goto missing
    .return (record)
  missing:
    $S0 = concat 'not in ', table
    fail($S0)
.end

# Every change goes through the journal so that it can be undone.
.sub adjust
    .param pmc store
    .param pmc record
    .param string field
    .param int change
    .local pmc entry, journal
    $I0 = record[field]
    entry = new 'Hash'
    entry['record'] = record
    entry['field'] = field
    entry['before'] = $I0
    journal = store['journal']
    push journal, entry
    $I0 += change
    record[field] = $I0
    .return ($I0)
.end

.sub roll_back
    .param pmc store
    .param int mark
    .local pmc journal, entry, record
    journal = store['journal']
  undo:
    $I0 = elements journal
    if $I0 <= mark goto done
    entry = pop journal
    record = entry['record']
    $S0 = entry['field']
    $I0 = entry['before']
    record[$S0] = $I0
    goto undo
  done:
.end

.sub sell
    .param pmc store
    .param pmc command
    .local pmc product, customer
    .local int quantity, cost
    $S0 = command['customer']
    customer = lookup(store, 'customers', $S0)
    $S0 = command['product']
    product = lookup(store, 'products', $S0)
    quantity = command['quantity']
    cost = product['price']
    cost *= quantity
    $I0 = adjust(store, customer, 'owes', cost)
    $I1 = customer['limit']
    if $I0 <= $I1 goto creditworthy
    fail('over limit')
  creditworthy:
    $I0 = neg quantity
    $I0 = adjust(store, product, 'stock', $I0)
    if $I0 >= 0 goto done
    fail('shortage', product)
  done:
.end

.sub take_back
    .param pmc store
    .param pmc command
    .local pmc product, customer
    $S0 = command['customer']
    customer = lookup(store, 'customers', $S0)
    $S0 = command['product']
    product = lookup(store, 'products', $S0)
    $I0 = product['perishable']
    unless $I0 goto returnable
    fail('perishable')
  returnable:
    adjust(store, product, 'stock', 1)
    $I0 = product['price']
    neg $I0
    adjust(store, customer, 'owes', $I0)
.end

.sub pay
    .param pmc store
    .param pmc command
    .local pmc customer
    $S0 = command['customer']
    customer = lookup(store, 'customers', $S0)
    $I0 = customer['owes']
    neg $I0
    adjust(store, customer, 'owes', $I0)
.end

.sub tally
    .param pmc store
    .param string outcome
    $I0 = store['outcomes';outcome]
    inc $I0
    store['outcomes';outcome] = $I0
.end

.sub execute
    .param pmc store
    .param pmc command
    .local pmc action, failure, product
    .local int mark
    $S0 = command['action']
    action = get_global $S0
  attempt:
    $P0 = store['journal']
    mark = elements $P0
    push_eh failed
    action(store, command)
    pop_eh
    .return ()
  failed:
    .get_results (failure)
    pop_eh
    $S0 = failure['message']
    if $S0 == 'shortage' goto restock
    rethrow failure
  restock:
    roll_back(store, mark)
    product = failure['payload']
    $I0 = product['pallet']
    adjust(store, product, 'stock', $I0)
    tally(store, 'restocked')
    goto attempt
.end

.sub transact
    .param pmc store
    .param pmc batch
    .local pmc commands, failure
    $P0 = new 'ResizablePMCArray'
    store['journal'] = $P0
    commands = iter batch
    push_eh failed
  next_command:
    unless commands goto commit
    $P0 = shift commands
    execute(store, $P0)
    goto next_command
  commit:
    pop_eh
    .return ('committed')
  failed:
    .get_results (failure)
    pop_eh
    roll_back(store, 0)
    $S0 = failure['message']
    .return ($S0)
.end

# Keys run a little past those that exist, as mistyped ones would.
.sub invent_batch
    .local pmc batch, command
    .local string customer
    .local int count
    batch = new 'ResizablePMCArray'
    $I0 = CUSTOMERS + 1
    customer = random_key('cust', $I0)
    count = random(6)
  next_command:
    command = new 'Hash'
    command['customer'] = customer
    $I0 = PRODUCTS + 1
    $S0 = random_key('sku', $I0)
    command['product'] = $S0
    $I0 = random(9)
    inc $I0
    command['quantity'] = $I0
    $I0 = random(10)
    $S0 = 'sell'
    if $I0 < 7 goto chosen
    $S0 = 'pay'
    if $I0 < 9 goto chosen
    $S0 = 'take_back'
  chosen:
    command['action'] = $S0
    push batch, command
    dec count
    if count >= 0 goto next_command
    .return (batch)
.end

.sub open_store
    .local pmc store, products, customers, record
    .local int number
    products = new 'Hash'
    number = 0
  next_product:
    record = new 'Hash'
    record['stock'] = 0
    $I0 = random(90)
    $I0 += 5
    record['price'] = $I0
    $I0 = random(60)
    $I0 += 20
    record['pallet'] = $I0
    $I0 = number % 5
    $I0 = iseq $I0, 0
    record['perishable'] = $I0
    $S0 = number
    $S0 = concat 'sku', $S0
    products[$S0] = record
    inc number
    if number < PRODUCTS goto next_product

    customers = new 'Hash'
    number = 0
  next_customer:
    record = new 'Hash'
    record['owes'] = 0
    $I0 = random(4000)
    $I0 += 1500
    record['limit'] = $I0
    $S0 = number
    $S0 = concat 'cust', $S0
    customers[$S0] = record
    inc number
    if number < CUSTOMERS goto next_customer

    store = new 'Hash'
    store['products'] = products
    store['customers'] = customers
    $P0 = new 'Hash'
    store['outcomes'] = $P0
    .return (store)
.end

.sub total
    .param pmc records
    .param string field
    .local int sum
    sum = 0
    $P0 = iter records
  next_record:
    unless $P0 goto done
    $S0 = shift $P0
    $I0 = records[$S0;field]
    sum += $I0
    goto next_record
  done:
    .return (sum)
.end

.sub main :main
    .param pmc argv
    .local pmc store, batch, names
    .local int batches
    batches = argv[1]
    $P0 = box 1977
    set_global 'seed', $P0
    store = open_store()
  next_batch:
    if batches == 0 goto report
    batch = invent_batch()
    $S0 = transact(store, batch)
    tally(store, $S0)
    dec batches
    goto next_batch

  report:
    names = split ',', 'committed,restocked,over limit,perishable,not in products,not in customers'
  next_name:
    $S0 = shift names
    $I0 = store['outcomes';$S0]
    print $S0
    print ' '
    say $I0
    if names goto next_name
    $P0 = store['products']
    $I0 = total($P0, 'stock')
    print 'stock '
    say $I0
    $P0 = store['customers']
    $I0 = total($P0, 'owes')
    print 'owed '
    say $I0
.end
