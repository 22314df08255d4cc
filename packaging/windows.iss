; The Windows installer, for Inno Setup 6.3 or newer. packaging/bundle.py runs it and passes the version.

[Setup]
AppId=org.sleepviewer.Sleepviewer
AppName=Sleepviewer
AppVersion={#Version}
ArchitecturesAllowed=x64compatible
ArchitecturesInstallIn64BitMode=x64compatible
ChangesAssociations=yes
DefaultDirName={autopf}\Sleepviewer
DisableProgramGroupPage=yes
LicenseFile=LICENSE
OutputBaseFilename=sleepviewer-{#Version}-windows-setup
OutputDir=dist
; A technician often has no administrator's rights.
PrivilegesRequired=lowest
PrivilegesRequiredOverridesAllowed=dialog
SolidCompression=yes
SourceDir=..
UninstallDisplayIcon={app}\sleepviewer-window.exe
WizardStyle=modern

[Tasks]
Name: desktopicon; Description: "{cm:CreateDesktopIcon}"; Flags: unchecked

[InstallDelete]
; An earlier version's libraries must not mix with these. Settings and reviews are elsewhere.
Type: filesandordirs; Name: "{app}\_internal"

[Files]
Source: "dist\sleepviewer\*"; DestDir: "{app}"; Flags: ignoreversion recursesubdirs

[Icons]
Name: "{autoprograms}\Sleepviewer"; Filename: "{app}\sleepviewer-window.exe"
Name: "{autodesktop}\Sleepviewer"; Filename: "{app}\sleepviewer-window.exe"; Tasks: desktopicon

[Registry]
; Offered under "Open with". The lab's present viewer stays the default.
Root: HKA; Subkey: "Software\Classes\Sleepviewer.Recording"; ValueType: string; ValueData: "Sleep recording"; Flags: uninsdeletekey
Root: HKA; Subkey: "Software\Classes\Sleepviewer.Recording\shell\open\command"; ValueType: string; ValueData: """{app}\sleepviewer-window.exe"" ""%1"""
Root: HKA; Subkey: "Software\Classes\.edf\OpenWithProgids"; ValueType: string; ValueName: "Sleepviewer.Recording"; ValueData: ""; Flags: uninsdeletevalue
Root: HKA; Subkey: "Software\Classes\.bdf\OpenWithProgids"; ValueType: string; ValueName: "Sleepviewer.Recording"; ValueData: ""; Flags: uninsdeletevalue

[Run]
Filename: "{app}\sleepviewer-window.exe"; Description: "{cm:LaunchProgram,Sleepviewer}"; Flags: nowait postinstall skipifsilent
