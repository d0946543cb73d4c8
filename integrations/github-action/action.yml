name: Tenuto
description: Runs a flow on a server of its own, and writes its summary

inputs:
  flow:
    description: The flow's file, or its name
    required: true
  params:
    description: The names of its parameters. Each gets its value from the variable of that name, in `env`
  budget:
    description: What the run may spend, in US dollars
  fallback:
    description: For checkpoints that name none. One of skip, notify, abort and auto-approve
  working-directory:
    description: Where the run works
    default: .

outputs:
  run:
    description: The run's id
    value: ${{ steps.run.outputs.id }}
  status:
    description: One of completed, failed, rejected and cancelled
    value: ${{ steps.run.outputs.status }}
  summary:
    description: The summary, in Markdown
    value: ${{ steps.summary.outputs.text }}
  summary-file:
    description: The path of a file with the summary
    value: ${{ steps.summary.outputs.file }}

# An input reaches a script only as a variable, so it is never read as code.
runs:
  using: composite
  steps:
    - name: Install Tenuto
      shell: bash
      run: |
        if command -v tenuto > /dev/null; then exit; fi
        cd "$GITHUB_ACTION_PATH/../.."
        npm run build
        bin=$(mktemp -d "$RUNNER_TEMP/tenuto-bin-XXXXXX")
        ln -s "$PWD/dist/cli/main.js" "$bin/tenuto"
        echo "$bin" >> "$GITHUB_PATH"

    - name: Install the sandbox
      if: runner.os == 'Linux' && runner.environment == 'github-hosted'
      shell: bash
      run: |
        if command -v bwrap > /dev/null; then exit; fi
        sudo apt-get update -qq
        sudo apt-get install -y -qq bubblewrap
        # Ubuntu 24.04 gives user namespaces only to a program with a profile.
        if ! bwrap --unshare-all --ro-bind / / true; then
          echo 'abi <abi/4.0>, profile tenuto-bwrap "/usr/bin/bwrap" flags=(unconfined) { userns, }' | sudo apparmor_parser -r
        fi

    - name: Run the flow
      id: run
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      env:
        INPUT_FLOW: ${{ inputs.flow }}
        INPUT_PARAMS: ${{ inputs.params }}
        INPUT_BUDGET: ${{ inputs.budget }}
        INPUT_FALLBACK: ${{ inputs.fallback }}
      run: |
        options=(--ephemeral --headless --json)
        hidden=()
        # With NAME=value lines, a line break in an issue's text could set another parameter.
        read -r -a names <<< "${INPUT_PARAMS//[$'\r\n',]/ }"
        for name in "${names[@]}"; do
          if ! [[ $name =~ ^[A-Za-z_][A-Za-z0-9_]*$ ]] || ! value=$(printenv "$name"); then
            echo '::error::params takes only the names of variables. Give each its value in env.'
            exit 2
          fi
          options+=("--param=$name=$value")
          # A parameter may be a secret, which agents must not inherit.
          hidden+=(-u "$name")
        done
        if [[ $INPUT_BUDGET ]]; then options+=("--budget=$INPUT_BUDGET"); fi
        if [[ $INPUT_FALLBACK ]]; then options+=("--fallback=$INPUT_FALLBACK"); fi

        # The runner would obey a line such as `::add-mask::` in what a step prints.
        token=$(node -p 'crypto.randomUUID()')
        result=$(mktemp "$RUNNER_TEMP/tenuto-XXXXXX")
        echo "::stop-commands::$token"
        { env "${hidden[@]}" tenuto run "${options[@]}" -- "$INPUT_FLOW" > "$result" & } 2>&1
        pid=$!
        # When the job is cancelled, only this shell gets a signal.
        trap 'kill "$pid"; wait "$pid" || true' INT TERM
        code=0
        wait "$pid" || code=$?
        echo "::$token::"

        node - "$result" >> "$GITHUB_OUTPUT" << 'END'
        const { id, status } = JSON.parse(require('fs').readFileSync(process.argv[2], 'utf8') || '{}');
        if (id) console.log('id=%s\nstatus=%s', id, status);
        END
        rm "$result"
        exit "$code"

    - name: Write the summary
      id: summary
      if: always() && steps.run.outputs.id != ''
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      env:
        RUN: ${{ steps.run.outputs.id }}
      run: |
        file=$(mktemp "$RUNNER_TEMP/tenuto-summary-XXXXXX")
        tenuto status --markdown -- "$RUN" > "$file"
        cat "$file" >> "$GITHUB_STEP_SUMMARY"
        end=$(node -p 'crypto.randomUUID()')
        printf 'file=%s\ntext<<%s\n%s\n%s\n' "$file" "$end" "$(cat "$file")" "$end" >> "$GITHUB_OUTPUT"
