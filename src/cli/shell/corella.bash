# shellcheck shell=bash
# @FUNCTIONS@

_corella() {
    local commands='@COMMANDS@' word offered
    if [[ $COMP_CWORD -gt 1 && " $commands " == *" ${COMP_WORDS[1]} "* ]]; then
        _corella_command "$@"
    else
        _corella_file "$@"
    fi
    [[ $2 == -* ]] && return
    # Options are offered only after a dash. If nothing else is, bash offers files.
    offered=("${COMPREPLY[@]}")
    COMPREPLY=()
    for word in "${offered[@]}"; do
        [[ $word == -* ]] || COMPREPLY+=("$word")
    done
    if [[ $COMP_CWORD -eq 1 ]] && compgen -W "$commands" -- "$2" >/dev/null; then
        compopt -o filenames 2>/dev/null
        while IFS= read -r word; do
            COMPREPLY+=("$word")
        done < <(compgen -W "$commands" -f -- "$2")
    fi
}

complete -r corella_file corella_command
complete -F _corella -o bashdefault -o default corella
