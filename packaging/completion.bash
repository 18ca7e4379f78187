# Completion of grabar's commands in bash, which asks them: see cmd/cli/options.h.
# shellcheck disable=SC2034 # bash-completion's variables
_grabar() {
    local cur prev words cword lines
    _init_completion -n =: || return
    mapfile -t lines < <("${1/#\~\//"$HOME/"}" --complete "${words[@]:1:cword-1}" "$cur" \
        </dev/null 2>/dev/null)
    # What bash will replace: the part after any = or colon.
    cur=$2
    [[ ${lines[0]-} == words ]] || _filedir
    lines=("${lines[@]:1}")
    COMPREPLY+=("${lines[@]%%$'\t'*}")
}
complete -F _grabar @COMMANDS@
