name: sitegauge
description: Audits a site in a real browser, and publishes a job summary, code scanning alerts and the HTML report
inputs:
  target:
    description: A folder, a file or a URL. Without one, the targets of sitegauge.toml are audited.
    default: ""
  args:
    description: Further flags, quoted as in a shell but not expanded, such as --crawl --offline
    default: ""
  changed:
    description: Test only the pages that have changed since the last run, which the Action keeps in the cache
    default: "false"
  coverage:
    description: Measure how much of the site's own code ran, and add lcov.info to the reports. It cannot go with changed.
    default: "false"
  export:
    description: Add a Playwright test for each failure that can have one to the reports
    default: "false"
  out:
    description: The output folder, if it is not .sitegauge
    default: ""
  program:
    description: The sitegauge program. The default is the project's npm package, then PATH, then a build from source.
    default: ""
  sarif:
    description: Upload to code scanning, which needs the permissions security-events write and actions read. A refused upload only warns.
    default: "true"
  artifact:
    description: The name of the uploaded reports
    default: sitegauge
outputs:
  status:
    description: The exit status. 0 is clean, 1 has failures, 2 could not run or was cut short.
    value: ${{ steps.audit.outputs.status }}
  folder:
    description: Holds report.html, report.json, summary.md and audit.sarif
    value: ${{ steps.audit.outputs.folder }}
runs:
  using: composite
  steps:
    - if: ${{ inputs.changed == 'true' }}
      uses: actions/cache/restore@v5
      with:
        path: ${{ inputs.out || '.sitegauge' }}/last-run.json
        key: ${{ inputs.artifact }}-last-run-${{ github.run_id }}-${{ github.run_attempt }}
        restore-keys: ${{ inputs.artifact }}-last-run-
    - id: audit
      shell: bash
      run: bash "$GITHUB_ACTION_PATH/scripts/action"
      env:
        INPUT_TARGET: ${{ inputs.target }}
        INPUT_ARGS: ${{ inputs.args }}
        INPUT_PROGRAM: ${{ inputs.program }}
        INPUT_CHANGED: ${{ inputs.changed }}
        INPUT_COVERAGE: ${{ inputs.coverage }}
        INPUT_EXPORT: ${{ inputs.export }}
        INPUT_OUT: ${{ inputs.out }}
    # A run with failures is kept too, since they are carried.
    - if: ${{ !cancelled() && inputs.changed == 'true' && steps.audit.outputs.folder }}
      uses: actions/cache/save@v5
      with:
        path: ${{ inputs.out || '.sitegauge' }}/last-run.json
        key: ${{ inputs.artifact }}-last-run-${{ github.run_id }}-${{ github.run_attempt }}
    - if: ${{ !cancelled() && steps.audit.outputs.folder }}
      uses: actions/upload-artifact@v7
      with:
        name: ${{ inputs.artifact }}
        path: ${{ steps.audit.outputs.folder }}
    - id: sarif
      if: ${{ !cancelled() && steps.audit.outputs.folder && inputs.sarif == 'true' }}
      # A private repository may have no code scanning, which says nothing about the site.
      continue-on-error: true
      uses: github/codeql-action/upload-sarif@v4
      with:
        sarif_file: ${{ steps.audit.outputs.folder }}/audit.sarif
        category: ${{ inputs.artifact }}
    - if: ${{ !cancelled() && steps.sarif.outcome == 'failure' }}
      shell: bash
      run: echo "::warning::Code scanning did not take the results. Check the job's permissions, or set the input sarif to false."
