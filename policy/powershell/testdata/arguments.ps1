# Runs each line of a JSON list, all of which only call printf, with both ways of passing arguments.
param($In, $Out)

$results = foreach ($line in [IO.File]::ReadAllText($In) | ConvertFrom-Json -DateKind String) {
    foreach ($PSNativeCommandArgumentPassing in 'Standard', 'Legacy') {
        try { (Invoke-Expression $line) -join "`n" } catch { '' }
    }
}
[IO.File]::WriteAllText($Out, (ConvertTo-Json -Compress @($results)))
