    set_i_ic I31, 1
    end
.pcc_sub :main main:
    .const 'Sub' P7 = 'other'
    .lex '$a', P7
loop:
    set S2, P7[I0]
    lt I0, 3, loop
    set_args '0', S2
    invokecc P7
.namespace ['Inner']
.pcc_sub :outer(main) other:
    get_params '0', S0
    returncc
