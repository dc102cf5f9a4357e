; Installs for the current user, so it needs no administrator.
; installers.py defines VERSION, FOLDER, ICON and OUT.

Unicode true
ManifestDPIAware true
RequestExecutionLevel user
SetCompressor /SOLID lzma
Name "Foveate"
OutFile "${OUT}"
InstallDir "$LOCALAPPDATA\Programs\Foveate"

!include MUI2.nsh
!include LogicLib.nsh
!define MUI_ICON "${ICON}"
!define MUI_UNICON "${ICON}"
!define MUI_FINISHPAGE_RUN "$INSTDIR\Foveate.exe"
!insertmacro MUI_PAGE_WELCOME
!insertmacro MUI_PAGE_INSTFILES
!insertmacro MUI_PAGE_FINISH
!insertmacro MUI_UNPAGE_CONFIRM
!insertmacro MUI_UNPAGE_INSTFILES
!insertmacro MUI_LANGUAGE English

!define LISTING "Software\Microsoft\Windows\CurrentVersion\Uninstall\Foveate"
!define KIND "Software\Classes\Foveate.Project"

; Only what the installer wrote is removed. Windows refuses to delete a program that is running.
!macro RemoveProgram
  ${Do}
    Delete "$INSTDIR\foveate-cli.exe"
    Delete "$INSTDIR\Foveate.exe"
    ${IfNot} ${FileExists} "$INSTDIR\Foveate.exe"
    ${AndIfNot} ${FileExists} "$INSTDIR\foveate-cli.exe"
      ${Break}
    ${EndIf}
    MessageBox MB_RETRYCANCEL "Save your work and close Foveate first." /SD IDCANCEL IDRETRY +2
    Abort
  ${Loop}
  RMDir /r "$INSTDIR\_internal"
!macroend

!macro TellExplorer
  System::Call "shell32::SHChangeNotify(i 0x08000000, i 0, p 0, p 0)"
!macroend

Section
  !insertmacro RemoveProgram
  SetOutPath "$INSTDIR"
  File /r "${FOLDER}\*"
  WriteUninstaller "$INSTDIR\Uninstall.exe"
  CreateShortcut "$SMPROGRAMS\Foveate.lnk" "$INSTDIR\Foveate.exe"

  WriteRegStr HKCU "Software\Classes\.foveate" "" "Foveate.Project"
  WriteRegStr HKCU "${KIND}" "" "Foveate project"
  WriteRegStr HKCU "${KIND}\DefaultIcon" "" "$INSTDIR\Foveate.exe,0"
  WriteRegStr HKCU "${KIND}\shell\open\command" "" '"$INSTDIR\Foveate.exe" "%1"'
  !insertmacro TellExplorer

  WriteRegStr HKCU "${LISTING}" "DisplayName" "Foveate"
  WriteRegStr HKCU "${LISTING}" "DisplayVersion" "${VERSION}"
  WriteRegStr HKCU "${LISTING}" "DisplayIcon" "$INSTDIR\Foveate.exe,0"
  WriteRegStr HKCU "${LISTING}" "UninstallString" '"$INSTDIR\Uninstall.exe"'
  WriteRegDWORD HKCU "${LISTING}" "NoModify" 1
  WriteRegDWORD HKCU "${LISTING}" "NoRepair" 1
SectionEnd

Section "Uninstall"
  !insertmacro RemoveProgram
  Delete "$INSTDIR\Uninstall.exe"
  RMDir "$INSTDIR"
  Delete "$SMPROGRAMS\Foveate.lnk"
  DeleteRegKey HKCU "Software\Classes\.foveate"
  DeleteRegKey HKCU "${KIND}"
  DeleteRegKey HKCU "${LISTING}"
  !insertmacro TellExplorer
SectionEnd
