# Infers the types of random terms of a small functional language by unification.
# Terms and types are hashes; an ill-typed term raises an exception.
# size: 40000

.namespace ['Types']

.sub 'variable'
    $P0 = new 'Hash'
    $P0['name'] = '?'
    .return ($P0)
.end

.sub 'construct'
    .param string name
    .param pmc parts :slurpy
    $P0 = new 'Hash'
    $P0['name'] = name
    $P0['parts'] = parts
    .return ($P0)
.end

.sub 'resolve'
    .param pmc type
  follow:
    $P0 = type['link']
    if null $P0 goto done
    type = $P0
    goto follow
  done:
    .return (type)
.end

.sub 'reject'
    .param string reason
    $P0 = new 'Exception'
    $P0['message'] = reason
    throw $P0
.end

.sub 'check_occurs'
    .param pmc unknown
    .param pmc type
    type = 'resolve'(type)
    ne_addr unknown, type, descend
    'reject'('infinite type')
  descend:
    $P0 = type['parts']
    if null $P0 goto done
    $P1 = iter $P0
  next_part:
    unless $P1 goto done
    $P2 = shift $P1
    'check_occurs'(unknown, $P2)
    goto next_part
  done:
.end

.sub 'unify'
    .param pmc left
    .param pmc right
    .local string left_name, right_name
    .local int i, count
    left = 'resolve'(left)
    right = 'resolve'(right)
    eq_addr left, right, done
    left_name = left['name']
    right_name = right['name']
    if left_name == '?' goto bind
    if right_name == '?' goto swap
    if left_name == right_name goto same_shape
    'reject'('mismatch')
  same_shape:
    $P0 = left['parts']
    $P1 = right['parts']
    count = elements $P0
    i = 0
  next_part:
    if i >= count goto done
    $P2 = $P0[i]
    $P3 = $P1[i]
    'unify'($P2, $P3)
    inc i
    goto next_part
  swap:
    .tailcall 'unify'(right, left)
  bind:
    'check_occurs'(left, right)
    left['link'] = right
  done:
    .return ()
.end

# Variables are numbered as they are met, so equal types print alike.
.sub 'show'
    .param pmc type
    .param pmc numbered
    .local string text
    type = 'resolve'(type)
    text = type['name']
    if text != '?' goto constructed
    $I0 = exists type['label']
    if $I0 goto labelled
    inc numbered
    $S0 = numbered
    $S0 = concat 't', $S0
    type['label'] = $S0
  labelled:
    text = type['label']
    .return (text)
  constructed:
    $P0 = type['parts']
    unless $P0 goto done
    $P1 = new 'ResizableStringArray'
    $P2 = iter $P0
  next_part:
    $P3 = shift $P2
    $S0 = 'show'($P3, numbered)
    push $P1, $S0
    if $P2 goto next_part
    $S0 = join ',', $P1
    text .= '('
    text .= $S0
    text .= ')'
  done:
    .return (text)
.end

.sub 'infer'
    .param pmc term
    .param pmc scope
    .local string kind, name
    .local pmc first, second, result
    kind = term['kind']
    if kind == 'number' goto number
    if kind == 'name' goto lookup
    if kind == 'lambda' goto lambda
    $P0 = term['first']
    first = 'infer'($P0, scope)
    $P0 = term['second']
    if kind == 'let' goto let
    second = 'infer'($P0, scope)
    if kind == 'apply' goto apply
    if kind == 'pair' goto pair
    result = 'construct'('list', first)
    if kind == 'wrap' goto wrap
    'unify'(result, second)
    .return (result)
  wrap:
    .tailcall 'construct'('pair', result, second)
  number:
    .tailcall 'construct'('int')
  lookup:
    name = term['name']
    result = scope[name]
    if null result goto unbound
    .return (result)
  unbound:
    'reject'('unbound name')
  lambda:
    first = 'variable'()
    name = term['name']
    scope[name] = first
    $P0 = term['body']
    second = 'infer'($P0, scope)
    delete scope[name]
    .tailcall 'construct'('fun', first, second)
  let:
    name = term['name']
    scope[name] = first
    result = 'infer'($P0, scope)
    delete scope[name]
    .return (result)
  apply:
    result = 'variable'()
    $P0 = 'construct'('fun', second, result)
    'unify'(first, $P0)
    .return (result)
  pair:
    .tailcall 'construct'('pair', first, second)
.end

.namespace []

.sub 'random'
    .param int limit
    $P0 = get_global '$seed'
    $I0 = $P0
    $I0 *= 48271
    $I0 %= 2147483647
    $P0 = $I0
    $I0 %= limit
    .return ($I0)
.end

.sub 'name_of'
    .param string level
    $S0 = concat 'x', level
    .return ($S0)
.end

# Each binder is named after its nesting level, so none hides another.
.sub 'random_term'
    .param int depth
    .param int bound
    .local pmc term
    .local string kind
    .local int inner
    term = new 'Hash'
    if depth == 0 goto leaf
    dec depth
    kind = 'lambda'
    if bound < 2 goto chosen
    $P0 = get_global '@kinds'
    $I0 = 'random'(8)
    kind = $P0[$I0]
    if kind == 'leaf' goto leaf
  chosen:
    term['kind'] = kind
    inner = bound
    if kind == 'lambda' goto binder
    $P0 = 'random_term'(depth, bound)
    term['first'] = $P0
    if kind != 'let' goto second
  binder:
    $S0 = 'name_of'(bound)
    term['name'] = $S0
    inc inner
  second:
    $P0 = 'random_term'(depth, inner)
    if kind == 'lambda' goto body
    term['second'] = $P0
    .return (term)
  body:
    term['body'] = $P0
    .return (term)
  leaf:
    $I0 = 'random'(100)
    if $I0 < 15 goto number
    # Now and then a name is out of scope, as after a slip of the hand.
    if $I0 == 99 goto named
    bound = 'random'(bound)
  named:
    term['kind'] = 'name'
    $S0 = 'name_of'(bound)
    term['name'] = $S0
    .return (term)
  number:
    term['kind'] = 'number'
    .return (term)
.end

.sub 'classify'
    .param pmc term
    .param pmc signatures
    .local pmc infer, show, error
    infer = get_hll_global ['Types'], 'infer'
    show = get_hll_global ['Types'], 'show'
    $P0 = new 'Hash'
    push_eh ill_typed
    $P1 = infer(term, $P0)
    pop_eh
    $P2 = box 0
    $S0 = show($P1, $P2)
    $I0 = signatures[$S0]
    inc $I0
    signatures[$S0] = $I0
    .return ('well typed')
  ill_typed:
    .get_results (error)
    pop_eh
    $S0 = error['message']
    .return ($S0)
.end

.sub 'main' :main
    .param pmc argv
    .local pmc verdicts, signatures
    .local int remaining, most
    .local string commonest
    remaining = argv[1]
    $P0 = box 31337
    set_global '$seed', $P0
    $P0 = split ' ', 'lambda let let pair wrap apply cons leaf'
    set_global '@kinds', $P0
    verdicts = new 'Hash'
    signatures = new 'Hash'
  next_term:
    $P0 = 'random_term'(6, 0)
    $S0 = 'classify'($P0, signatures)
    $I0 = verdicts[$S0]
    inc $I0
    verdicts[$S0] = $I0
    dec remaining
    if remaining > 0 goto next_term

    $P0 = split ',', 'well typed,mismatch,infinite type,unbound name'
  next_verdict:
    $S0 = shift $P0
    $I0 = verdicts[$S0]
    print $S0
    print ': '
    say $I0
    if $P0 goto next_verdict

    most = 0
    commonest = ''
    $P0 = iter signatures
  next_signature:
    unless $P0 goto finish
    $S0 = shift $P0
    $I0 = signatures[$S0]
    if $I0 < most goto next_signature
    if $I0 > most goto better
    if $S0 > commonest goto next_signature
  better:
    most = $I0
    commonest = $S0
    goto next_signature
  finish:
    $I0 = elements signatures
    print $I0
    print ' distinct types, most often '
    say commonest
.end
