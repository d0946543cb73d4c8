/** Each passes the words up to the cursor to `tenuto completion`, and falls back on files if it gets none back. */
export const SCRIPTS = {
  bash: `_tenuto() {
  local IFS=$' \\n'
  COMPREPLY=($(tenuto completion bash -- "\${COMP_WORDS[@]:0:COMP_CWORD+1}" 2>/dev/null))
}
complete -o default -F _tenuto tenuto`,

  zsh: `#compdef tenuto
_tenuto() {
  local -a found=(\${(f)"$(tenuto completion zsh -- "\${(@)words[1,CURRENT]}" 2>/dev/null)"})
  if (( $#found )); then _describe tenuto found; else _files; fi
}
if [[ $funcstack[1] == _tenuto ]]; then _tenuto; else compdef _tenuto tenuto; fi`,

  fish: `function __tenuto
    set -l word (commandline -ct)
    set -l found (tenuto completion fish -- (commandline -opc) "$word" 2>/dev/null)
    if set -q found[1]; string join -- \\n $found; else; __fish_complete_path "$word"; end
end
complete -c tenuto -f -a '(__tenuto)'`,
};

export type Shell = keyof typeof SCRIPTS;
